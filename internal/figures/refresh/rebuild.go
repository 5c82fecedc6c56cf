package refresh

import (
	"context"
	"errors"
	"fmt"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/platform/lease"
	"assay/internal/platform/wait"
)

// Rebuild computes everything derived again from the facts. It stands in for a running refresher meanwhile,
// and API processes go on serving.
func (w Worker) Rebuild(ctx context.Context) error {
	return lease.Seize(ctx, w.Redis, leaseName, leaseLength, func(ctx context.Context) error {
		if err := w.Deriver.Store.Rollup.RollUpAllProbes(ctx); err != nil {
			return fmt.Errorf("rolling up probes: %w", err)
		}
		r := NewRefresher(w.Deriver, w.Clock)
		if err := r.Refresh(ctx); err != nil {
			return err
		}
		if err := r.forgetThePast(ctx); err != nil {
			return err
		}
		for more := true; more; {
			var err error
			if more, err = r.RecordHistory(ctx); err != nil {
				return fmt.Errorf("recording the score history: %w", err)
			}
			if err := r.Refresh(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// forgetThePast publishes that the score history, and the past moments that API processes keep, are all out of date.
func (r *Refresher) forgetThePast(ctx context.Context) error {
	r.history.reset(fact.Earliest)
	r.last.Number++
	r.last.EarliestNewFact = new(fact.Earliest)
	r.last.HistoryUntil = fact.Earliest
	return r.publish(ctx, r.last)
}

// RunExclusive runs job while no refresher runs. It fails if one goes on running.
func (w Worker) RunExclusive(ctx context.Context, job func(context.Context) error) error {
	// The lease of a process that was killed lapses meanwhile.
	for deadline := time.Now().Add(leaseLength + refreshEvery); ; {
		err := lease.Hold(ctx, w.Redis, leaseName, leaseLength, job)
		if !errors.Is(err, lease.ErrHeld) {
			return err
		}
		if time.Now().After(deadline) || wait.For(ctx, refreshEvery/4) != nil {
			return errors.New("`assay serve` is running on this data: stop it first")
		}
	}
}
