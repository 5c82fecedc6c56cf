package facts

import (
	"assay/internal/store/clickhouse"
	"context"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// EachInForce is EachOnShards for a scoped query of the table's view. The view takes half as long again as the table,
// so a DB from ForComputation reads only the entities that have a correction through it. Their rows come last.
func (t Table[T]) EachInForce(ctx context.Context, db *clickhouse.DB, q clickhouse.Query, read func(driver.Rows) error) error {
	if len(q.Scope) == 0 {
		return nil
	}
	corrected, known, err := db.CorrectedEntities()
	if err != nil {
		return err
	}
	if !known {
		return db.EachOnShards(ctx, q, read)
	}
	plain, throughView := q, q
	plain.SQL = strings.ReplaceAll(q.SQL, t.InForce, t.RawTable+" FINAL")
	plain.Scope = make(clickhouse.Scope, 0, len(q.Scope))
	throughView.Scope = clickhouse.Scope{}
	for _, hash := range q.Scope {
		if _, found := slices.BinarySearch(corrected, hash); found {
			throughView.Scope = append(throughView.Scope, hash)
		} else {
			plain.Scope = append(plain.Scope, hash)
		}
	}
	if err := db.EachOnShards(ctx, plain, read); err != nil {
		return err
	}
	return db.EachOnShards(ctx, throughView, read)
}
