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
// It reads only the tables of the given new facts. With nil it takes every fact, whenever stored.
func (s Store) Agenda(ctx context.Context, stored clickhouse.Stored, newFacts []NewFacts, from, until time.Time) ([]Due, error) {
	which := ` AND ` + clickhouse.StoredWithin
	if newFacts == nil {
		which = ""
	}
	sql := s.overWatched(func(w watchedTable) string {
		if newFacts != nil && !w.mayFallDue(newFacts, from, until) {
			return ""
		}
		sql := w.fallingDue("at", w.recomputeOffsets, from, until, false) + which
		if w.expiryColumn != "" {
			sql += ` UNION ALL ` + w.fallingDue(w.expiryColumn, []time.Duration{w.expiresAfter}, from, until, w.fact == facts.Probes.FactType) + which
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
func (w watchedTable) mayFallDue(newFacts []NewFacts, from, until time.Time) bool {
	a, arrived := w.newFactsAmong(newFacts)
	reaches := func(offset time.Duration) bool {
		return a.Latest.Add(offset).After(from) && !a.Earliest.Add(offset).After(until)
	}
	expires := w.expiryColumn != "" && (w.expiryColumn != "at" || reaches(w.expiresAfter))
	return arrived && (expires || slices.ContainsFunc(w.recomputeOffsets, reaches))
}

// fallingDue is SQL for the Dues in (from, until] that lie one of the recomputeOffsets after a column of times.
func (w watchedTable) fallingDue(column string, recomputeOffsets []time.Duration, from, until time.Time, probesOnly bool) string {
	spans := clickhouse.Mapped(recomputeOffsets, func(offset time.Duration) string {
		return fmt.Sprintf(`(%[1]s > fromUnixTimestamp64Milli(%d) AND %[1]s <= fromUnixTimestamp64Milli(%[3]d))`,
			column, from.Add(-offset).UnixMilli(), until.Add(-offset).UnixMilli())
	})
	who := "entity"
	offsets := clickhouse.Mapped(recomputeOffsets, func(offset time.Duration) string { return fmt.Sprint(offset.Milliseconds()) })
	if w.reach == ReachesAll {
		who = "''"
	}
	return fmt.Sprintf(`
		SELECT DISTINCT toInt64(toUnixTimestamp64Milli(%s) + arrayJoin([%s])) AS due, %s, toUInt8(%d), %t
		FROM %s WHERE (%s) AND due > %d AND due <= %d`,
		column, strings.Join(offsets, ", "), who, w.reach, probesOnly, w.table, strings.Join(spans, " OR "), from.UnixMilli(), until.UnixMilli())
}
