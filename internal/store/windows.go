package store

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/entity"
	"assay/internal/fact"
)

const touchedProbes = `(
	SELECT entity_hash, at FROM probe_facts WHERE ` + storedWithin + `
	UNION ALL
	SELECT entity_hash, at FROM correction_facts WHERE fact = 'probe' AND ` + storedWithin + `)`

// RollUpProbes computes again the days of the services that had a probe stored or corrected within a span.
func (s *Store) RollUpProbes(ctx context.Context, stored Stored) error {
	return s.onShards(ctx, func(ctx context.Context, shard *Store) error { return shard.rollUpProbes(ctx, stored) })
}

func (s *Store) rollUpProbes(ctx context.Context, stored Stored) error {
	// A week at a time, so that memory does not grow with the span of an import.
	weeks, err := selectAll(ctx, s, query{
		sql:  `SELECT toStartOfDay(min(at)), toStartOfDay(max(at)) + INTERVAL 1 DAY FROM ` + touchedProbes + ` GROUP BY toMonday(at)`,
		args: stored.args(),
	}, func(span *[2]time.Time) []any { return []any{&span[0], &span[1]} })
	if err != nil {
		return err
	}
	const inSpan = `at >= {from:DateTime64(3, 'UTC')} AND at < {until:DateTime64(3, 'UTC')}`
	for _, week := range weeks {
		// Retracted probes take part without counting, so that a day that lost all of them is emptied.
		q := query{args: stored.args(), sql: `
			INSERT INTO probe_days (entity, day, passed, failed, hours, first_at, last_at, last_passed)
			SELECT any(entity), toDate(at) AS day, countIf(counts AND passed), countIf(counts AND NOT passed),
				groupBitOrIf(bitShiftLeft(toUInt32(1), toHour(at)), counts), minIf(at, counts), maxIf(at, counts),
				maxIf(toUnixTimestamp64Milli(at) * 2 + NOT passed, counts) % 2 = 0
			FROM (
				SELECT entity_hash, entity, at, passed, true AS counts FROM probes_in_force
				UNION ALL
				SELECT entity_hash, entity, at, false, false FROM corrections_in_force WHERE fact = 'probe' AND retracted)
			WHERE ` + inSpan + ` AND entity_hash IN (SELECT entity_hash FROM ` + touchedProbes + ` WHERE ` + inSpan + `)
			GROUP BY entity_hash, day`}
		q.args["from"], q.args["until"] = week[0], week[1]
		if err := s.exec(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

var windowColumns = []column[entity.Window]{
	col("began_at", func(w *entity.Window) *time.Time { return w.BeganAt }),
	col("last_checked_at", func(w *entity.Window) *time.Time { return w.LastCheckedAt }),
	col("health", func(w *entity.Window) string { return string(w.Health) }),
	col("passed", func(w *entity.Window) uint32 { return w.Passed }),
	col("failed", func(w *entity.Window) uint32 { return w.Failed }),
	col("expected", func(w *entity.Window) *uint32 { return w.Expected }),
	col("missed", func(w *entity.Window) *uint32 { return w.Missed }),
	col("pass_rate", func(w *entity.Window) *float64 { return w.PassRate }),
	col("pass_rate_lower_bound", func(w *entity.Window) *float64 { return w.PassRateLowerBound }),
	col("latency_p50_ms", func(w *entity.Window) *uint32 { return w.LatencyP50Ms }),
	col("latency_p95_ms", func(w *entity.Window) *uint32 { return w.LatencyP95Ms }),
	col("check_interval", func(w *entity.Window) string { return string(w.Interval) }),
	col("rule", func(w *entity.Window) string { return w.Rule }),
	col("challenge_protocols", func(w *entity.Window) uint8 { return uint8(w.ChallengeProtocols) }),
	col("valid_challenge_at", func(w *entity.Window) *time.Time { return w.ValidChallengeAt }),
}

// windowFields is where windowColumns go.
func windowFields(w *entity.Window) []any {
	return []any{
		&w.BeganAt, &w.LastCheckedAt, (*string)(&w.Health), &w.Passed, &w.Failed, &w.Expected, &w.Missed,
		&w.PassRate, &w.PassRateLowerBound, &w.LatencyP50Ms, &w.LatencyP95Ms, (*string)(&w.Interval), &w.Rule,
		(*uint8)(&w.ChallengeProtocols), &w.ValidChallengeAt,
	}
}

const windowsAt = `windows_at(t = {t:DateTime64(3, 'UTC')}, since = {since:DateTime64(3, 'UTC')})`

// Windows computes the windows that end at t. A service with no probe or schedule by then has none.
func (s *Store) Windows(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID]*entity.Window, error) {
	windows, byHash := make(map[fact.ID]*entity.Window, len(ids)), idsByHash(ids)
	var hash uint64
	var row entity.Window
	fields := append([]any{&hash}, windowFields(&row)...)
	err := s.eachOnShards(ctx, query{
		sql:   `SELECT entity_hash, ` + columnNames(windowColumns) + ` FROM ` + windowsAt + ` WHERE entity_hash IN scope`,
		args:  args{"t": t, "since": t.Add(-entity.WindowLength)},
		scope: within(ids),
	}, func(rows driver.Rows) error {
		err := rows.Scan(fields...)
		windows[byHash[hash]] = new(row)
		return err
	})
	return windows, err
}
