package facts

import (
	"context"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// RemovedError means that something needs probes from before the horizon. It is a fact.Refusal too.
type RemovedError struct {
	Horizon time.Time
	So      string // what follows for whoever asked
}

func (e *RemovedError) Error() string {
	return "checks before " + e.Horizon.Format(time.DateOnly) + " are no longer kept (retention.probe_days), so " + e.So
}

func (e *RemovedError) Unwrap() error { return fact.Refusal(e.Error()) }

// CheckWindow gives a RemovedError if the window that ends at t begins before the horizon.
func CheckWindow(t, horizon time.Time) error {
	if !t.Add(time.Millisecond - entity.WindowLength).Before(horizon) {
		return nil
	}
	return &RemovedError{Horizon: horizon, So: "the figures of services are known only as of " + horizon.Add(entity.WindowLength).Format(time.DateOnly) + " or later"}
}

// NeedProbesAfter gives a RemovedError unless every probe after a moment is kept.
func (s Store) NeedProbesAfter(ctx context.Context, after time.Time, so string) error {
	horizon, err := s.db.Horizon(ctx)
	if err == nil && after.Add(time.Millisecond).Before(horizon.At) {
		return &RemovedError{Horizon: horizon.At, So: so}
	}
	return err
}

// Horizon is the earliest date that a new fact or a correction may have. It is zero for a table that keeps everything.
func (t Table[T]) Horizon(ctx context.Context, db *clickhouse.DB) (time.Time, error) {
	if t.keptOriginals == "" {
		return time.Time{}, nil
	}
	var horizon clickhouse.Horizon
	err := clickhouse.RetryWhileUnavailable(ctx, func() (err error) {
		horizon, err = db.Horizon(ctx)
		return err
	})
	return horizon.At, err
}

// TooOld refuses a fact that is dated before the horizon.
func TooOld(horizon time.Time) error {
	return &RemovedError{Horizon: horizon, So: "none can be added or corrected before that day"}
}

func (t Table[T]) checkHorizon(ctx context.Context, db *clickhouse.DB, batch arranged[T]) error {
	if len(batch.order) == 0 {
		return nil
	}
	horizon, err := t.Horizon(ctx, db)
	if err != nil || horizon.IsZero() {
		return err
	}
	for _, p := range batch.order {
		if p.atMs < horizon.UnixMilli() {
			return TooOld(horizon)
		}
	}
	return nil
}

// ProbeTrail is where to read a service's probes however far back. Before Sealed it has only those that tell how the service
// stood then, and each counts for the removed ones after it.
type ProbeTrail struct {
	View             string
	Checks, Failures string // SQL for how many a row counts for
	clickhouse.Horizon
}

var wholeTrail = ProbeTrail{View: Probes.InForce, Checks: "1", Failures: "NOT passed"}

// ProbeTrail gives the quickest view that reaches back to since.
func (s Store) ProbeTrail(ctx context.Context, since time.Time) (ProbeTrail, error) {
	horizon, err := s.db.Horizon(ctx)
	trail := wholeTrail
	if since.Before(horizon.At) {
		trail = ProbeTrail{View: "probe_trail_in_force", Checks: "checks", Failures: "failures"}
	}
	trail.Horizon = horizon
	return trail, err
}

// trailUpTo is ProbeTrail for a query of how services stood at t, which the trail cannot tell of a sealed week.
func (s Store) trailUpTo(ctx context.Context, since, t time.Time) (ProbeTrail, error) {
	trail, err := s.ProbeTrail(ctx, since)
	if err == nil && t.Add(time.Millisecond).Before(trail.Sealed) {
		return trail, &RemovedError{Horizon: trail.At, So: "the last checks by then are unknown"}
	}
	return trail, err
}
