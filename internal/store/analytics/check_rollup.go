package analytics

import (
	"fmt"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// checkSource is where a grouping reads its checks, from the quickest. A row of the rollup that cannot serve
// names the source that can, in the same query, so the result is right even if the rollup changes meanwhile.
type checkSource uint8

const (
	fromRollupToEnd checkSource = iota // the period's first day comes from the probes, and the rest from the rollup
	fromRollupDays                     // so does its last day, which has checks after the period
	fromProbes
)

// wholeDays gives the start of the first day, and of the day after the last, that lie wholly in the period.
func (p Period) wholeDays() (first, until time.Time) {
	return fact.Daily.AddSlots(p.After, 1), fact.Daily.SlotStart(p.UpTo.Add(time.Millisecond))
}

// CountsByDay tells whether the query is answered from the rollup's counts by day, which takes a fraction of the time.
func (q CheckQuery) CountsByDay() bool {
	first, until := q.wholeDays()
	return first.Before(until) && q.countsOnly()
}

func (q CheckQuery) countsOnly() bool {
	return len(q.ownKeys()) == 0 && len(q.Where.conditions()) == 0 && len(q.Quantiles) == 0 && (q.Steps == nil || q.Steps.Interval != fact.Hourly)
}

func (q CheckQuery) quickestSource() checkSource {
	switch {
	case q.needsRemoved() && q.rollupServes():
		return fromRollupDays
	case q.needsRemoved() || !q.CountsByDay():
		return fromProbes
	case q.Newest:
		return fromRollupToEnd
	}
	return fromRollupDays
}

func (q CheckQuery) rollupRows(source checkSource, probes, ofMembers string, args clickhouse.Args) checkRows {
	first, until := q.wholeDays()
	overtaken := `false`
	if source == fromRollupToEnd {
		until, overtaken = fact.Daily.AddSlots(q.UpTo, 1), `last_at > {up_to:DateTime64(3, 'UTC')}`
	}
	args["first_day"], args["until_day"] = first, until
	const firstDay, untilDay = `toDate({first_day:DateTime64(3, 'UTC')})`, `toDate({until_day:DateTime64(3, 'UTC')})`

	weeks := `SELECT entity_hash, week, arrayResize(day_probes, 7) AS daily_probes, arrayResize(day_failures, 7) AS daily_failures, ` +
		fmt.Sprintf(`toUInt8(multiIf(probes > 0 AND empty(day_probes), %d, %s, %d, 0)) AS source`, fromProbes, overtaken, fromRollupDays) + `
		FROM probe_weeks FINAL WHERE week >= toMonday(` + firstDay + `) AND week < ` + untilDay + ofMembers
	days := `SELECT entity_hash, toDateTime64(week + day, 3, 'UTC') AS at, toUInt64(day_checks) AS n, toUInt64(day_failed) AS failures, source
		FROM (` + weeks + `) ARRAY JOIN daily_probes AS day_checks, daily_failures AS day_failed, [0, 1, 2, 3, 4, 5, 6] AS day
		WHERE week + day >= ` + firstDay + ` AND week + day < ` + untilDay + ` AND (n > 0 OR source > 0)`
	if q.Steps == nil || q.Steps.Interval == fact.Weekly { // no week is divided
		days = `WITH greatest(` + firstDay + ` - week, 0) AS skipped, least(` + untilDay + ` - week, 7) - skipped AS taken
			SELECT entity_hash, toDateTime64(week, 3, 'UTC') AS at, arraySum(arraySlice(daily_probes, skipped + 1, taken)) AS n,
				arraySum(arraySlice(daily_failures, skipped + 1, taken)) AS failures, source
			FROM (` + weeks + `) WHERE n > 0 OR source > 0`
	}

	// Each end has a branch of its own, which reads one week's partition. A branch lies within one day, and so within one step.
	end := func(within string) string {
		return ` UNION ALL SELECT entity_hash, min(at), count(), countIf(NOT passed), toUInt8(0)
			FROM ` + probes + ` WHERE ` + inPeriod + ` AND ` + within + ofMembers + ` GROUP BY entity_hash`
	}
	// Before the horizon an end is empty or lies at a midnight, and its checks come from the rollup.
	endAt := func(midnight, checks, failures string) string {
		return fmt.Sprintf(` UNION ALL SELECT entity_hash, %[1]s, toUInt64(%[2]s) AS n, toUInt64(%[3]s), toUInt8(if(probes > 0 AND empty(midnight_probes), %[4]d, 0)) AS source
			FROM (SELECT *, entity_hash, toDayOfWeek(%[1]s) AS day FROM probe_weeks FINAL WHERE week = toMonday(%[1]s)%[5]s) WHERE n > 0 OR source > 0`,
			midnight, checks, failures, fromProbes, ofMembers)
	}
	days = `SELECT * FROM (` + days + `)`
	switch {
	case !q.needsRemoved():
		days += end(`at < {first_day:DateTime64(3, 'UTC')}`)
	case isMidnight(q.After):
		days += endAt(`{after:DateTime64(3, 'UTC')}`, `day_probes[day] - midnight_probes[day]`, `day_failures[day] - midnight_failures[day]`)
	}
	switch {
	case q.UpTo.Before(q.horizon) && isMidnight(q.UpTo):
		days += endAt(`{up_to:DateTime64(3, 'UTC')}`, `midnight_probes[day]`, `midnight_failures[day]`)
	case source == fromRollupDays:
		days += end(`at >= {until_day:DateTime64(3, 'UTC')}`)
	}
	return checkRows{
		sql:    `SELECT entity_hash, n, failures, source, ` + q.step() + ` AS step FROM (` + days + `)`,
		checks: `sum(n)`, passed: `toUInt64(sum(n) - sum(failures))`, source: `max(source)`, services: `uniqExact(entity_hash)`,
	}
}
