package analytics

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// SpanStart begins a span of a group's time, which lasts until the group's next.
type SpanStart struct {
	Group uint32
	At    time.Time
}

// CheckSpan sums up a group's probes within one span. The times are nil with no such probe.
type CheckSpan struct {
	SpanStart
	FirstPass, LastFailure *time.Time

	leastFailed, greatestFailed uint64 // of the hashes of the services that failed
}

// FailedBesides tells whether a service other than id failed.
func (c CheckSpan) FailedBesides(id fact.ID) bool {
	return c.LastFailure != nil && (c.leastFailed != c.greatestFailed || c.leastFailed != clickhouse.HashOf(id))
}

// CheckSpans sums up the probes from first to last, both included, by group and then by time. It leaves out the spans without a probe.
func (s Store) CheckSpans(ctx context.Context, members []Member, starts []SpanStart, first, last time.Time) ([]CheckSpan, error) {
	if err := s.needProbesFrom(ctx, first); err != nil {
		return nil, err
	}
	q, err := groupedQuery(`
		SELECT span_of, span_start, minOrNullIf(at, passed), maxOrNullIf(at, NOT passed), minIf(entity_hash, NOT passed), maxIf(entity_hash, NOT passed)
		FROM (
			SELECT member_of, entity_hash, at, passed, toUnixTimestamp64Milli(at) AS ms
			FROM (SELECT entity_hash, at, passed FROM probes_in_force WHERE entity_hash IN scope AND `+withinSteps+`) AS facts
			JOIN members USING (entity_hash)
		) AS checks
		ASOF JOIN spans ON member_of = span_of AND ms >= span_start
		GROUP BY span_of, span_start ORDER BY span_of, span_start`, members, Steps{Interval: fact.Hourly, First: first, Last: last})
	if err != nil {
		return nil, err
	}
	spans, err := clickhouse.Sendable("spans", starts, []clickhouse.Column[SpanStart]{
		clickhouse.Col("span_of", func(s *SpanStart) uint32 { return s.Group }),
		clickhouse.Col("span_start", func(s *SpanStart) int64 { return s.At.UnixMilli() }),
	})
	if err != nil {
		return nil, err
	}
	q.Tables = append(q.Tables, spans)
	type row struct {
		CheckSpan
		startMs int64
	}
	rows, err := clickhouse.SelectAll(ctx, s.db, q, func(r *row) []any {
		return []any{&r.Group, &r.startMs, &r.FirstPass, &r.LastFailure, &r.leastFailed, &r.greatestFailed}
	})
	return clickhouse.Mapped(rows, func(r row) CheckSpan {
		r.At = time.UnixMilli(r.startMs).UTC()
		return r.CheckSpan
	}), err
}
