package clickhouse

import (
	"context"
	"strings"
	"time"
)

// watermarkMargin allows for ClickHouse's elapsed times, whose coarse clock may be a few ticks behind.
const watermarkMargin = 25 * time.Millisecond

// derivedTables hold no facts, so an insert into them, which can take minutes, does not hold the watermark back.
var derivedTables = []string{"probe_weeks", "derived_profiles", "derived_windows", "derived_scores", "recorded_scores", "generations", "kept_probes"}

// derivedInsert matches the start of such an insert, as Assay writes it or a Distributed table passes it on.
// It looks only at the table that is written to, and an insert in any other form counts as one of facts.
var derivedInsert = func() string {
	names := "(?:" + strings.Join(derivedTables, "|") + ")"
	database := "(?:\\w+|`[^`\\\\]+`)"
	return `^\s*INSERT INTO (?:` + database + `\.)?(?:` + names + "|`" + names + "`)" + `(?:\s*\(|\s+SELECT\s)`
}()

// Watermark returns ClickHouse's clock, and the latest time up to which every fact ever to be stored
// is visible. A fact is stamped while its insert runs, so the mark stops short of any that still does.
//
// On a cluster each host stamps the rows that it stores. So the latest of their clocks and the earliest
// of their marks are right however far the clocks differ.
func (db *DB) Watermark(ctx context.Context) (now, mark time.Time, err error) {
	sql := runningInserts + `current_database = currentDatabase()`
	args := Args{"front": db.database, "derived_tables": derivedTables}
	if db.cluster != nil {
		// An insert that a Distributed table passes on names the shard's database, and has another as its current one.
		sql = runningInserts + `(current_database IN (currentDatabase(), {front:String}) OR position(query, currentDatabase()) > 0)`
		if db.cluster.replicated {
			sql = `SELECT min(now), max(longest) FROM (` + sql + ` UNION ALL ` + unfetchedInserts + `)`
		}
	}
	type reading struct{ now, mark time.Time }
	readings, err := fromHosts(ctx, db, func(ctx context.Context, host *DB) (r reading, err error) {
		var longestMicros int64
		err = host.ScanOne(ctx, Query{SQL: sql, Args: args}, &r.now, &longestMicros)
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

var (
	runningInserts = `SELECT now64(6, 'UTC') AS now, toInt64(ceil(max(elapsed) * 1e6)) AS longest FROM system.processes
		WHERE query_kind = 'Insert' AND NOT match(query, ` + Literal(derivedInsert) + `) AND `
	// An insert that failed to reach its quorum has ended, and may still be on its way to a replica.
	unfetchedInserts = `SELECT now64(6, 'UTC'), toInt64(max(absolute_delay + 1) * 1e6) FROM system.replicas
		WHERE database = currentDatabase() AND inserts_in_queue > 0 AND NOT has({derived_tables:Array(String)}, table)`
)
