package clickhouse

import (
	"context"
	"time"
)

// watermarkMargin allows for ClickHouse's elapsed times, whose coarse clock may be a few ticks behind.
const watermarkMargin = 25 * time.Millisecond

// Watermark returns ClickHouse's clock, and the latest time up to which every fact ever to be stored
// is visible. A fact is stamped while its insert runs, so the mark stops short of any that still does.
//
// On a cluster each host stamps the rows that it stores. So the latest of their clocks and the earliest
// of their marks are right however far the clocks differ.
func (db *DB) Watermark(ctx context.Context) (now, mark time.Time, err error) {
	sql := runningInserts + `current_database = currentDatabase()`
	if db.cluster != nil {
		// An insert that a Distributed table passes on names the shard's database, and has another as its current one.
		sql += ` OR query_kind = 'Insert' AND (current_database = {front:String} OR position(query, currentDatabase()) > 0)`
		if db.cluster.replicated {
			sql = `SELECT min(now), max(longest) FROM (` + sql + ` UNION ALL ` + unfetchedInserts + `)`
		}
	}
	type reading struct{ now, mark time.Time }
	readings, err := fromHosts(ctx, db, func(ctx context.Context, host *DB) (r reading, err error) {
		var longestMicros int64
		err = host.ScanOne(ctx, Query{SQL: sql, Args: Args{"front": db.database}}, &r.now, &longestMicros)
		r.mark = r.now.Add(-time.Duration(longestMicros)*time.Microsecond - watermarkMargin)
		return r, err
	})
	for i, r := range readings {
		if r.now.After(now) {
			now = r.now
		}
		if i == 0 || r.mark.Before(mark) {
			mark = r.mark
		}
	}
	return now, mark, err
}

const (
	runningInserts = `SELECT now64(6, 'UTC') AS now, toInt64(ceil(max(elapsed) * 1e6)) AS longest FROM system.processes
		WHERE query_kind = 'Insert' AND `
	// An insert that failed to reach its quorum has ended, and may still be on its way to a replica.
	unfetchedInserts = `SELECT now64(6, 'UTC'), toInt64(max(absolute_delay + 1) * 1e6) FROM system.replicas
		WHERE database = currentDatabase() AND inserts_in_queue > 0`
)
