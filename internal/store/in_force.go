package store

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// KnowingCorrections gives a Store that has looked up, once and for good, which entities have a correction.
// It is for one computation of many queries, each of which would otherwise look for itself.
func (s *Store) KnowingCorrections(ctx context.Context) (*Store, error) {
	return s.knowingCorrections(ctx, 0, math.MaxUint64)
}

func (s *Store) knowingCorrections(ctx context.Context, lowHash, highHash uint64) (*Store, error) {
	if s.corrected != nil {
		return s, nil
	}
	knowing := *s
	knowing.corrected = scope{}
	return &knowing, s.each(ctx, query{
		sql:  `SELECT DISTINCT entity_hash FROM correction_facts WHERE entity_hash BETWEEN {low:UInt64} AND {high:UInt64} ORDER BY entity_hash`,
		args: args{"low": lowHash, "high": highHash},
	}, collect((*[]uint64)(&knowing.corrected), func(hash *uint64) []any { return []any{hash} }))
}

// eachInForce is eachOnShards for a scoped query of the table's view. The view takes half as long again as the table,
// so only the entities that have a correction are read through it. Their rows come last.
func (t Table[T]) eachInForce(ctx context.Context, s *Store, q query, read func(driver.Rows) error) error {
	if len(q.scope) == 0 {
		return nil
	}
	s, err := s.knowingCorrections(ctx, slices.Min(q.scope), slices.Max(q.scope))
	if err != nil {
		return err
	}
	plain, throughView := q, q
	plain.sql, plain.scope, throughView.scope = strings.ReplaceAll(q.sql, t.view, t.table+" FINAL"), make(scope, 0, len(q.scope)), scope{}
	for _, hash := range q.scope {
		if _, found := slices.BinarySearch(s.corrected, hash); found {
			throughView.scope = append(throughView.scope, hash)
		} else {
			plain.scope = append(plain.scope, hash)
		}
	}
	if err := s.eachOnShards(ctx, plain, read); err != nil {
		return err
	}
	return s.eachOnShards(ctx, throughView, read)
}
