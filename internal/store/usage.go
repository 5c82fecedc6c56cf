package store

import (
	"context"
	"time"
)

// Usage is how often one thing was counted.
type Usage struct {
	Dimension, Value string
	Count            uint64
}

// RecordUsage stores one process's totals for a day so far. The highest total stands.
func (s *Store) RecordUsage(ctx context.Context, day time.Time, process string, totals []Usage) error {
	return insert(ctx, s, "usage_counts", totals, []column[Usage]{
		col("day", func(*Usage) time.Time { return day }),
		col("dimension", func(u *Usage) string { return u.Dimension }),
		col("value", func(u *Usage) string { return u.Value }),
		col("process", func(*Usage) string { return process }),
		col("count", func(u *Usage) uint64 { return u.Count }),
	})
}

// UsageSince gives the most counted values of each dimension, or of one, from the day of t on.
func (s *Store) UsageSince(ctx context.Context, t time.Time, dimension string, most int) ([]Usage, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT CAST(dimension, 'String') AS what, value, sum(count) AS total FROM usage_counts FINAL
			WHERE day >= toDate({t:DateTime64(3, 'UTC')}) AND {dimension:String} IN ('', dimension)
			GROUP BY what, value ORDER BY what, total DESC, value LIMIT {most:UInt32} BY what`,
		args: args{"t": t, "dimension": dimension, "most": most},
	}, func(u *Usage) []any { return []any{&u.Dimension, &u.Value, &u.Count} })
}
