package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

const codeNotEnoughSpace = 243

// shardAway tells whether the server that was asked could not reach a shard, or a shard its replicas or Keeper.
func shardAway(err error) bool {
	refusal, ok := errors.AsType[*clickhouse.Exception](err)
	return ok && slices.Contains(awayCodes, refusal.Code)
}

var awayCodes = []int32{
	3,   // UNEXPECTED_END_OF_FILE
	32,  // ATTEMPT_TO_READ_AFTER_EOF
	198, // DNS_ERROR
	209, // SOCKET_TIMEOUT
	210, // NETWORK_ERROR
	242, // TABLE_IS_READ_ONLY
	279, // ALL_CONNECTION_TRIES_FAILED
	285, // TOO_FEW_LIVE_REPLICAS
	319, // UNKNOWN_STATUS_OF_INSERT
	369, // ALL_REPLICAS_ARE_STALE
	999, // KEEPER_EXCEPTION
}

// DiskFull tells whether ClickHouse refused a write for want of room.
func DiskFull(err error) bool {
	refusal, ok := errors.AsType[*clickhouse.Exception](err)
	return ok && (refusal.Code == codeNotEnoughSpace || strings.Contains(refusal.Message, "No space left on device"))
}

// Health is the state of the server and of this database on it, or on a cluster of all hosts together.
type Health struct {
	Version              string
	Schema               int64
	Shards, Hosts        int // 0 on a single server
	DataBytes            uint64
	FreeBytes, DiskBytes uint64 // of the fullest disk
	BrokenParts          uint64 // set aside at start because they could not be read
}

// Health asks ClickHouse how it is.
func (s *Store) Health(ctx context.Context) (Health, error) {
	hosts, err := fromHosts(ctx, s, hostHealth)
	if err != nil {
		return Health{}, err
	}
	all := hosts[0]
	for _, host := range hosts[1:] {
		all.DataBytes, all.BrokenParts = all.DataBytes+host.DataBytes, all.BrokenParts+host.BrokenParts
		if host.FreeBytes < all.FreeBytes {
			all.FreeBytes, all.DiskBytes = host.FreeBytes, host.DiskBytes
		}
	}
	if s.cluster != nil {
		all.Shards, all.Hosts = len(s.cluster.shards), len(hosts)
	}
	return all, nil
}

func hostHealth(ctx context.Context, s *Store) (h Health, err error) {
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
		sql: `SELECT min(stored_at) FROM (` + s.overWatched(func(w watchedTable) string {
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
