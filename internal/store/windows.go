package store

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/entity"
	"assay/internal/fact"
)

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

const windowsAt = `windows_at(t = {t:DateTime64(3, 'UTC')}, since = {since:DateTime64(3, 'UTC')}, rolled = {rolled:Bool})`

// Windows computes the windows that end at t. A service with no probe or schedule by then has none.
//
// The rollup has t's week only as a whole, which serves for the present. A service with a later probe
// in that week has the week read from its probes instead.
func (s *Store) Windows(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID]*entity.Window, error) {
	windows := make(map[fact.ID]*entity.Window, len(ids))
	inVain, err := s.mostlyOvertaken(ctx, ids, t)
	if err == nil && !inVain {
		ids, err = s.addWindows(ctx, windows, ids, t, true)
	}
	if err == nil {
		_, err = s.addWindows(ctx, windows, ids, t, false)
	}
	return windows, err
}

// worthAsking is the fewest services for which a try in vain costs much more than asking first.
const worthAsking = 1000

// mostlyOvertaken tells whether many services have a probe after t in its week, as they do for a past moment.
func (s *Store) mostlyOvertaken(ctx context.Context, ids []fact.ID, t time.Time) (mostly bool, err error) {
	if len(ids) >= worthAsking {
		err = s.scanOne(ctx, scopedAt(`SELECT toBool(2 * countIf(last_at > {t:DateTime64(3, 'UTC')}) > count()) FROM probe_weeks
			WHERE entity_hash IN scope AND week = toMonday({t:DateTime64(3, 'UTC')})`, ids, t), &mostly)
	}
	return mostly, err
}

// addWindows returns the services that have a probe after t in its week. With rolled, their windows are wrong.
func (s *Store) addWindows(ctx context.Context, windows map[fact.ID]*entity.Window, ids []fact.ID, t time.Time, rolled bool) (overtaken []fact.ID, err error) {
	var (
		hash  uint64
		later bool
		row   entity.Window
	)
	byHash, fields := idsByHash(ids), append([]any{&hash, &later}, windowFields(&row)...)
	err = s.eachOnShards(ctx, query{
		sql:   `SELECT entity_hash, toBool(overtaken), ` + columnNames(windowColumns) + ` FROM ` + windowsAt + ` WHERE entity_hash IN scope`,
		args:  args{"t": t, "since": t.Add(-entity.WindowLength), "rolled": rolled},
		scope: within(ids),
	}, func(rows driver.Rows) error {
		err := rows.Scan(fields...)
		if windows[byHash[hash]] = new(row); later {
			overtaken = append(overtaken, byHash[hash])
		}
		return err
	})
	return overtaken, err
}
