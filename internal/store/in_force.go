package store

import (
	"context"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// eachInForce is eachOnShards for a scoped query of the table's view. The view takes half as long again as the table,
// so a Surveyed store reads only the entities that have a correction through it. Their rows come last.
func (t Table[T]) eachInForce(ctx context.Context, s *Store, q query, read func(driver.Rows) error) error {
	if len(q.scope) == 0 || s.lacks(t.table) {
		return nil
	}
	if s.survey == nil {
		return s.eachOnShards(ctx, q, read)
	}
	corrected, err := s.survey.corrected()
	if err != nil {
		return err
	}
	plain, throughView := q, q
	plain.sql, plain.scope, throughView.scope = strings.ReplaceAll(q.sql, t.view, t.table+" FINAL"), make(scope, 0, len(q.scope)), scope{}
	for _, hash := range q.scope {
		if _, found := slices.BinarySearch(corrected, hash); found {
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
