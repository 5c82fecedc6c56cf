package analytics

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

// needsRemoved tells whether the period has a moment before the horizon.
func (q CheckQuery) needsRemoved() bool { return q.After.Add(time.Millisecond).Before(q.horizon) }

// rollupServes tells whether the query can do without the probes before the horizon. There the rollup has the counts
// of each day and of its midnight, so the period may begin or end just before a midnight or just after it.
func (q CheckQuery) rollupServes() bool {
	first, until := q.wholeDays()
	exact := func(end time.Time) bool {
		next := end.Add(time.Millisecond)
		return !end.Before(q.horizon) || isMidnight(end) || isMidnight(next)
	}
	return q.countsOnly() && !first.After(until) && exact(q.After) && exact(q.UpTo)
}

func isMidnight(t time.Time) bool { return fact.Daily.SlotStart(t).Equal(t) }

func (q CheckQuery) removedError() error {
	return &facts.RemovedError{
		Horizon: q.horizon,
		So:      "earlier ones can only be counted: from and to at midnight UTC, by the day or longer, and with no latency, filter or grouping of the checks themselves",
	}
}

// CheckSeries is CheckCells for a query with steps, but a step that begins before the horizon has no latencies.
func (s Store) CheckSeries(ctx context.Context, q CheckQuery) ([]CheckCell, error) {
	horizon, err := s.db.Horizon(ctx)
	if err != nil {
		return nil, err
	}
	q.horizon = horizon.At
	if !q.needsRemoved() {
		return s.CheckCells(ctx, q)
	}
	split := q.Steps.Interval.AddSlots(q.horizon.Add(-time.Millisecond), 1).Add(-time.Millisecond)
	counted, timed := q, q
	counted.Quantiles = nil
	if !split.Before(q.UpTo) {
		return s.CheckCells(ctx, counted)
	}
	counted.UpTo = split
	timed.After = split
	earlier, err := s.CheckCells(ctx, counted)
	if err != nil {
		return nil, err
	}
	later, err := s.CheckCells(ctx, timed)
	return append(earlier, later...), err
}

// needProbesFrom gives a facts.RemovedError unless every probe from a moment on is kept.
func (s Store) needProbesFrom(ctx context.Context, first time.Time) error {
	return facts.New(s.db).NeedProbesAfter(ctx, first.Add(-time.Millisecond), "the checks of that time cannot be summed up")
}
