package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

const codeNotEnoughSpace = 243

// DiskFull tells whether ClickHouse refused a write for want of room.
func DiskFull(err error) bool {
	refusal, ok := errors.AsType[*clickhouse.Exception](err)
	return ok && (refusal.Code == codeNotEnoughSpace || strings.Contains(refusal.Message, "No space left on device"))
}

// Health is the state of the server and of this database on it.
type Health struct {
	Version              string
	Schema               int64
	DataBytes            uint64
	FreeBytes, DiskBytes uint64 // of the fullest disk
	BrokenParts          uint64 // set aside at start because they could not be read
}

// Health asks the server how it is.
func (s *Store) Health(ctx context.Context) (h Health, err error) {
	err = s.scanOne(ctx, query{sql: `
		SELECT version(),
			assumeNotNull((SELECT toInt64(max(version_id)) FROM goose_db_version)),
			assumeNotNull((SELECT sum(bytes_on_disk) FROM system.parts WHERE database = currentDatabase() AND active)),
			min(free_space), argMin(total_space, free_space),
			assumeNotNull((SELECT count() FROM system.detached_parts WHERE database = currentDatabase() AND reason LIKE 'broken%'))
		FROM system.disks`}, &h.Version, &h.Schema, &h.DataBytes, &h.FreeBytes, &h.DiskBytes, &h.BrokenParts)
	return h, err
}

// IngestLag is how long the oldest fact that no generation includes has waited. It is nil before the first one.
func (s *Store) IngestLag(ctx context.Context) (*time.Duration, error) {
	latest, err := s.LatestGeneration(ctx)
	if err != nil || latest.Number == 0 {
		return nil, err
	}
	now, _, err := s.Watermark(ctx)
	if err != nil {
		return nil, err
	}
	var lag time.Duration
	err = s.each(ctx, query{
		sql: `SELECT min(stored_at) FROM (` + overWatched(func(w watchedTable) string {
			return `SELECT stored_at FROM ` + w.table + ` WHERE ` + storedWithin
		}) + ` UNION ALL SELECT stored_at FROM correction_facts WHERE ` + storedWithin + `) HAVING count() > 0`,
		args: Stored{After: latest.Watermark, UpTo: now}.args(),
	}, func(rows driver.Rows) error {
		var oldest time.Time
		err := rows.Scan(&oldest)
		lag = now.Sub(oldest)
		return err
	})
	return &lag, err
}
