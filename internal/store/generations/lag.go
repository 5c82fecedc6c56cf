package generations

import (
	"assay/internal/store/clickhouse"
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// IngestLag is how long the oldest fact that no generation includes has waited. It is nil before the first one.
func (s Store) IngestLag(ctx context.Context) (*time.Duration, error) {
	latest, err := s.LatestGeneration(ctx)
	if err != nil || latest.Number == 0 {
		return nil, err
	}
	now, _, err := s.db.Watermark(ctx)
	if err != nil {
		return nil, err
	}
	var lag time.Duration
	err = s.db.Each(ctx, clickhouse.Query{
		SQL: `SELECT min(stored_at) FROM (` + s.overWatched(func(w watchedTable) string {
			return `SELECT stored_at FROM ` + w.table + ` WHERE ` + clickhouse.StoredWithin
		}) + ` UNION ALL SELECT stored_at FROM correction_facts WHERE ` + clickhouse.StoredWithin + `) HAVING count() > 0`,
		Args: clickhouse.Stored{After: latest.Watermark, UpTo: now}.Args(),
	}, func(rows driver.Rows) error {
		var oldest time.Time
		err := rows.Scan(&oldest)
		lag = now.Sub(oldest)
		return err
	})
	return &lag, err
}
