package clickhouse

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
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
func (db *DB) Health(ctx context.Context) (Health, error) {
	hosts, err := fromHosts(ctx, db, hostHealth)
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
	if db.cluster != nil {
		all.Shards = len(db.cluster.shards)
		all.Hosts = len(hosts)
	}
	return all, nil
}

func hostHealth(ctx context.Context, db *DB) (h Health, err error) {
	err = db.ScanOne(ctx, Query{SQL: `
		SELECT version(),
			assumeNotNull((SELECT toInt64(max(version_id)) FROM goose_db_version)),
			assumeNotNull((SELECT sum(bytes_on_disk) FROM system.parts WHERE database = currentDatabase() AND active)),
			min(free_space), argMin(total_space, free_space),
			assumeNotNull((SELECT count() FROM system.detached_parts WHERE database = currentDatabase() AND reason LIKE 'broken%'))
		FROM system.disks`}, &h.Version, &h.Schema, &h.DataBytes, &h.FreeBytes, &h.DiskBytes, &h.BrokenParts)
	return h, err
}
