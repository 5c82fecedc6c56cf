package store

import (
	"context"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/fact"
)

// eachInForce is eachOnShards for a scoped query of the table's view. The view takes half as long again as the table,
// so only the entities that have a correction are read through it. Their rows come last.
func (t Table[T]) eachInForce(ctx context.Context, s *Store, q query, read func(driver.Rows) error) error {
	corrected := map[uint64]bool{}
	err := s.eachOnShards(ctx, query{
		sql:  `SELECT DISTINCT entity_hash FROM correction_facts WHERE fact = {fact:String} AND entity_hash IN scope`,
		args: args{"fact": t.fact}, scope: q.scope,
	}, func(rows driver.Rows) error {
		var hash uint64
		err := rows.Scan(&hash)
		corrected[hash] = true
		return err
	})
	if err != nil {
		return err
	}
	plain := q
	plain.sql, q.scope = strings.ReplaceAll(q.sql, t.view, t.table+" FINAL"), []fact.ID{}
	if len(corrected) > 0 {
		plain.scope = slices.DeleteFunc(slices.Clone(plain.scope), func(id fact.ID) bool {
			if corrected[hashOf(id)] {
				q.scope = append(q.scope, id)
			}
			return corrected[hashOf(id)]
		})
	}
	if err := s.eachOnShards(ctx, plain, read); err != nil {
		return err
	}
	return s.eachOnShards(ctx, q, read)
}
