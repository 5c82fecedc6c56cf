package analytics

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

// MonitoringBegan is the date of the first probe, schedule or reading, or nil with none.
func (s Store) MonitoringBegan(ctx context.Context) (*time.Time, error) {
	var began *time.Time
	err := s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT min(first) FROM (
		SELECT minOrNull(first_at) AS first FROM probe_weeks WHERE probes > 0
		UNION ALL SELECT minOrNull(at) FROM schedule_facts UNION ALL SELECT minOrNull(at) FROM reading_facts)`}, &began)
	return began, err
}

// PrefixChecks sums up the probes of the ids with one prefix.
type PrefixChecks struct {
	Prefix                     string
	Passed, Failed, Timed      uint64
	Latencies                  []uint32 // the median and the 95th percentile, if any was timed
	Challenges, GoodChallenges uint64   // replies that were 402, and those of them that passed
	Methods                    []string
}

// ChecksByPrefix sums up a span's probes.
func (s Store) ChecksByPrefix(ctx context.Context, span clickhouse.Span) ([]PrefixChecks, error) {
	if err := s.needProbesFrom(ctx, span.Start); err != nil {
		return nil, err
	}
	return clickhouse.SelectAll(ctx, s.db, span.Query(`
		SELECT substringIndex(entity, ':', 1) AS prefix, countIf(passed), countIf(NOT passed), count(latency_ms),
			quantilesExactIf(0.5, 0.95)(assumeNotNull(latency_ms), latency_ms IS NOT NULL),
			countIf(status = 402), countIf(status = 402 AND passed), CAST(groupUniqArray(method), 'Array(String)')
		FROM probes_in_force WHERE `+clickhouse.InSpan+` GROUP BY prefix`), func(c *PrefixChecks) []any {
		return []any{&c.Prefix, &c.Passed, &c.Failed, &c.Timed, &c.Latencies, &c.Challenges, &c.GoodChallenges, &c.Methods}
	})
}

// Coverage is when a service was meant to be checked, and when it was.
type Coverage struct {
	Entity    fact.ID
	Times     []time.Time // of its schedules, oldest first
	Intervals []string
	Days      []time.Time
	Hours     []uint32 // for each day, bit n is set if hour n had a probe
}

// EachCoverage streams the services that had a schedule before the span's end, with their probed days within it.
func (s Store) EachCoverage(ctx context.Context, span clickhouse.Span, visit func(Coverage)) error {
	return s.db.Each(ctx, span.Query(`
		SELECT id, schedule.1, schedule.2, days, masks
		FROM (
			SELECT entity_hash, any(entity) AS id, arraySort(groupArray((at, CAST(check_interval, 'String')))) AS schedule
			FROM schedules_in_force WHERE at < {end:DateTime64(3, 'UTC')} GROUP BY entity_hash
		) AS scheduled LEFT JOIN (
			SELECT entity_hash, groupArray(toDateTime(bitShiftRight(probed, 24) * 86400, 'UTC') AS day) AS days, groupArray(toUInt32(bitAnd(probed, 0xffffff))) AS masks
			FROM probe_weeks AS w FINAL ARRAY JOIN w.days AS probed
			WHERE week >= toMonday({start:DateTime64(3, 'UTC')}) AND week <= toDate({end:DateTime64(3, 'UTC')})
				AND day >= {start:DateTime64(3, 'UTC')} AND day < {end:DateTime64(3, 'UTC')}
			GROUP BY entity_hash
		) AS probed USING entity_hash`), func(rows driver.Rows) error {
		var c Coverage
		err := rows.Scan((*string)(&c.Entity), &c.Times, &c.Intervals, &c.Days, &c.Hours)
		if err == nil {
			visit(c)
		}
		return err
	})
}

// ServiceChecks sums up one service's probes in a span.
type ServiceChecks struct {
	Entity         fact.ID
	Checks, Failed uint64
	// Worked is whether it passed in the span, or in the one of the same length before.
	Worked bool
	// LongestOutage is in seconds, from a failure to the next pass or the span's end.
	LongestOutage int64
}

// ChecksByService sums up each service that was probed in a span.
func (s Store) ChecksByService(ctx context.Context, span clickhouse.Span, visit func(ServiceChecks)) error {
	before := span.Start.Add(-span.End.Sub(span.Start))
	if err := s.needProbesFrom(ctx, before); err != nil {
		return err
	}
	q := span.Query(`
		WITH toUnixTimestamp64Milli({end:DateTime64(3, 'UTC')}) AS last
		SELECT id, toUInt64(length(sorted)), toUInt64(arrayCount(v -> NOT v.2, sorted)), worked,
			toInt64(intDiv(arrayMax(arrayMap(run -> if(run[-1].2, run[-1].1, last) - run[1].1, arrayReverseSplit(v -> v.2, ` + facts.DecidingChecks + `))), 1000))
		FROM (
			SELECT any(entity) AS id, toBool(max(passed)) AS worked,
				arraySort(groupArrayIf((toUnixTimestamp64Milli(at), passed), at >= {start:DateTime64(3, 'UTC')})) AS sorted
			FROM probes_in_force WHERE at >= {before:DateTime64(3, 'UTC')} AND at < {end:DateTime64(3, 'UTC')} GROUP BY entity_hash
		) WHERE notEmpty(sorted)
		SETTINGS optimize_aggregation_in_order = 1`)
	q.Args["before"] = before
	return s.db.Each(ctx, q, func(rows driver.Rows) error {
		var c ServiceChecks
		err := rows.Scan((*string)(&c.Entity), &c.Checks, &c.Failed, &c.Worked, &c.LongestOutage)
		if err == nil {
			visit(c)
		}
		return err
	})
}

// Tally names what SpanCounts counts.
type Tally struct{ Of, Label string }

// The things counted. The label is empty for a total.
const (
	TallyTerms      = "terms"       // changes, by sort; the total counts each change of terms once
	TallyTracked    = "tracked"     // services whose terms were known by the span's end
	TallyDocuments  = "documents"   // changes, by label
	TallyRead       = "read"        // readings of documents
	TallyEvidence   = "evidence"    // records, by type
	TallyCorrected  = "corrected"   // facts of the span that have a correction
	TallyFailedRuns = "failed runs" // by source
)

// SpanCounts counts a span's rarer facts.
func (s Store) SpanCounts(ctx context.Context, span clickhouse.Span) (map[Tally]uint64, error) {
	counts := map[Tally]uint64{}
	count := func(of, label, from string) string {
		return `SELECT '` + of + `', CAST(` + label + `, 'String') AS counted, count() FROM ` + from + ` GROUP BY counted`
	}
	const union = "\nUNION ALL "
	err := s.db.Each(ctx, span.Query(
		count(TallyTerms, `arrayJoin(arrayPushBack(changes, ''))`, `terms_facts FINAL WHERE notEmpty(changes) AND `+clickhouse.InSpan)+union+
			count(TallyTracked, `''`, `(SELECT DISTINCT entity_hash FROM terms_facts WHERE at < {end:DateTime64(3, 'UTC')})`)+union+
			count(TallyDocuments, `arrayJoin([label, ''])`, `documents_in_force WHERE outcome = 'CHANGED' AND `+clickhouse.InSpan)+union+
			count(TallyRead, `''`, `documents_in_force WHERE `+clickhouse.InSpan)+union+
			count(TallyEvidence, `arrayJoin([type, ''])`, `evidence_in_force WHERE `+clickhouse.InSpan)+union+
			count(TallyCorrected, `''`, `corrections_in_force WHERE `+clickhouse.InSpan)+union+
			count(TallyFailedRuns, `source`, `(SELECT source, started_at AS at FROM source_run_log FINAL WHERE outcome IN ('FAILED', 'INCOMPLETE')) WHERE `+clickhouse.InSpan),
	), func(rows driver.Rows) error {
		var tally Tally
		var n uint64
		err := rows.Scan(&tally.Of, &tally.Label, &n)
		counts[tally] = n
		return err
	})
	return counts, err
}
