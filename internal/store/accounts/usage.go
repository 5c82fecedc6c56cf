package accounts

import (
	"assay/internal/store/clickhouse"
	"context"
	"time"
)

// Usage is how often one thing was counted.
type Usage struct {
	Dimension, Value string
	Count            uint64
}

// RecordUsage stores one process's totals for a day so far. The highest total stands.
func (s Store) RecordUsage(ctx context.Context, day time.Time, process string, totals []Usage) error {
	return clickhouse.Insert(ctx, s.db, "usage_counts", totals, []clickhouse.Column[Usage]{
		clickhouse.Col("day", func(*Usage) time.Time { return day }),
		clickhouse.Col("dimension", func(u *Usage) string { return u.Dimension }),
		clickhouse.Col("value", func(u *Usage) string { return u.Value }),
		clickhouse.Col("process", func(*Usage) string { return process }),
		clickhouse.Col("count", func(u *Usage) uint64 { return u.Count }),
	})
}

// UsageSince gives the most counted values of each dimension, or of one, from the day of t on.
func (s Store) UsageSince(ctx context.Context, t time.Time, dimension string, most int) ([]Usage, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT CAST(dimension, 'String') AS what, value, sum(count) AS total FROM usage_counts FINAL
			WHERE day >= toDate({t:DateTime64(3, 'UTC')}) AND {dimension:String} IN ('', dimension)
			GROUP BY what, value ORDER BY what, total DESC, value LIMIT {most:UInt32} BY what`,
		Args: clickhouse.Args{"t": t, "dimension": dimension, "most": most},
	}, func(u *Usage) []any { return []any{&u.Dimension, &u.Value, &u.Count} })
}
