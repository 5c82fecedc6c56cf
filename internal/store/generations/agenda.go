package generations

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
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
func (s Store) Agenda(ctx context.Context, stored clickhouse.Stored, arrivals []Arrival, from, until time.Time) ([]Due, error) {
	which := ` AND ` + clickhouse.StoredWithin
	if arrivals == nil {
		which = ""
	}
	sql := s.overWatched(func(w watchedTable) string {
		if arrivals != nil && !w.mayFallDue(arrivals, from, until) {
			return ""
		}
		sql := w.fallingDue("at", w.echoes, from, until, false) + which
		if w.lapse != "" {
			sql += ` UNION ALL ` + w.fallingDue(w.lapse, []time.Duration{w.lapseAfter}, from, until, w.fact == facts.Probes.Fact) + which
		}
		return sql
	})
	if sql == "" {
		return nil, nil
	}
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: sql, Args: stored.Args()}, func(d *Due) []any {
		return []any{&d.AtMs, (*string)(&d.Entity), (*uint8)(&d.Reach), &d.ProbesOnly}
	})
}

// mayFallDue spares most refreshes the query, since a probe of the present is due for nothing within the hour.
func (w watchedTable) mayFallDue(arrivals []Arrival, from, until time.Time) bool {
	a, arrived := w.arrivalAmong(arrivals)
	reaches := func(echo time.Duration) bool {
		return a.Latest.Add(echo).After(from) && !a.Earliest.Add(echo).After(until)
	}
	lapses := w.lapse != "" && (w.lapse != "at" || reaches(w.lapseAfter))
	return arrived && (lapses || slices.ContainsFunc(w.echoes, reaches))
}

// fallingDue is SQL for the Dues in (from, until] that lie one of the echoes after a column of times.
func (w watchedTable) fallingDue(column string, echoes []time.Duration, from, until time.Time, probesOnly bool) string {
	spans := clickhouse.Mapped(echoes, func(echo time.Duration) string {
		return fmt.Sprintf(`(%[1]s > fromUnixTimestamp64Milli(%d) AND %[1]s <= fromUnixTimestamp64Milli(%[3]d))`,
			column, from.Add(-echo).UnixMilli(), until.Add(-echo).UnixMilli())
	})
	who, offsets := "entity", clickhouse.Mapped(echoes, func(echo time.Duration) string { return fmt.Sprint(echo.Milliseconds()) })
	if w.reach == ReachesAll {
		who = "''"
	}
	return fmt.Sprintf(`
		SELECT DISTINCT toInt64(toUnixTimestamp64Milli(%s) + arrayJoin([%s])) AS due, %s, toUInt8(%d), %t
		FROM %s WHERE (%s) AND due > %d AND due <= %d`,
		column, strings.Join(offsets, ", "), who, w.reach, probesOnly, w.table, strings.Join(spans, " OR "), from.UnixMilli(), until.UnixMilli())
}
