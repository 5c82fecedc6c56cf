package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"assay/internal/fact"
)

// Due is a moment at which time alone changes a figure.
type Due struct {
	AtMs       int64
	Entity     fact.ID // empty when it ReachesAll
	Reach      Reach
	ProbesOnly bool // all that happens is that a probe leaves the window
}

// Agenda lists what falls due in (from, until] because of the facts stored within a span.
// It reads only the tables of the given arrivals. With nil it takes every fact, whenever stored.
func (s *Store) Agenda(ctx context.Context, stored Stored, arrivals []Arrival, from, until time.Time) ([]Due, error) {
	which := ` AND ` + storedWithin
	if arrivals == nil {
		which = ""
	}
	sql := overWatched(func(w watchedTable) string {
		if len(w.echoes) == 0 || arrivals != nil && !arrived(arrivals, w) {
			return ""
		}
		sql := w.fallingDue("at", w.echoes, from, until, false) + which
		if w.lapse != "" {
			sql += ` UNION ALL ` + w.fallingDue(w.lapse, []time.Duration{w.lapseAfter}, from, until, w.fact == Probes.fact) + which
		}
		return sql
	})
	if sql == "" {
		return nil, nil
	}
	return selectAll(ctx, s, query{sql: sql, args: stored.args()}, func(d *Due) []any {
		return []any{&d.AtMs, (*string)(&d.Entity), (*uint8)(&d.Reach), &d.ProbesOnly}
	})
}

// fallingDue is SQL for the Dues in (from, until] that lie one of the echoes after a column of times.
func (w watchedTable) fallingDue(column string, echoes []time.Duration, from, until time.Time, probesOnly bool) string {
	spans := mapped(echoes, func(echo time.Duration) string {
		return fmt.Sprintf(`(%[1]s > fromUnixTimestamp64Milli(%d) AND %[1]s <= fromUnixTimestamp64Milli(%[3]d))`,
			column, from.Add(-echo).UnixMilli(), until.Add(-echo).UnixMilli())
	})
	who, offsets := "entity", mapped(echoes, func(echo time.Duration) string { return fmt.Sprint(echo.Milliseconds()) })
	if w.reach == ReachesAll {
		who = "''"
	}
	return fmt.Sprintf(`
		SELECT DISTINCT toInt64(toUnixTimestamp64Milli(%s) + arrayJoin([%s])) AS due, %s, toUInt8(%d), %t
		FROM %s WHERE (%s) AND due > %d AND due <= %d`,
		column, strings.Join(offsets, ", "), who, w.reach, probesOnly, w.table, strings.Join(spans, " OR "), from.UnixMilli(), until.UnixMilli())
}
