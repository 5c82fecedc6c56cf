package refresh

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/platform/lease"
	"assay/internal/platform/wait"
	"assay/internal/store/clickhouse"
)

// rebuildsKey is a hash in Redis, with the state of each rebuild that a command is waiting for.
const (
	rebuildsKey                = "assay:rebuilds"
	requestOpen, requestServed = "open", "served"
	requestLife                = 7 * 24 * time.Hour
)

// rebuildStage is how far a refresher has come with a rebuild.
type rebuildStage int

const (
	noRebuild rebuildStage = iota
	rebuildWanted
	rebuildChecking
	rebuildRecording // the score history
)

// Rebuild computes everything derived again from the facts. If a refresher runs, that does the work beside its own, so new facts still show.
func (w Worker) Rebuild(ctx context.Context) error {
	if err := w.Deriver.Store.Rollup.RollUpAllProbes(clickhouse.InBackground(ctx)); err != nil {
		return fmt.Errorf("rolling up probes: %w", err)
	}
	request := rand.Text()
	defer w.Redis.HDel(context.WithoutCancel(ctx), rebuildsKey, request)
	for range wait.Rounds(ctx, longestRest/4) {
		if err := lease.Hold(ctx, w.Redis, leaseName, leaseLength, w.rebuildAlone); !errors.Is(err, lease.ErrHeld) {
			return err
		}
		asking := w.Redis.TxPipeline() // each time, since Redis may have been emptied
		asking.HSetNX(ctx, rebuildsKey, request, requestOpen)
		asking.Expire(ctx, rebuildsKey, requestLife)
		state := asking.HGet(ctx, rebuildsKey, request)
		if _, err := asking.Exec(ctx); err != nil || state.Val() == requestServed {
			return err
		}
	}
	return ctx.Err()
}

func (w Worker) rebuildAlone(ctx context.Context) error {
	r := NewRefresher(w.Deriver, w.Clock)
	r.rebuild = rebuildWanted
	for {
		if err := r.Refresh(ctx); err != nil || r.rebuild == noRebuild {
			return err
		}
		if _, err := r.RecordHistory(ctx); err != nil {
			return fmt.Errorf("recording the score history: %w", err)
		}
	}
}

// serveRebuilds takes the requests that the refresher is working on, and gives those that it works on from now.
func (w Worker) serveRebuilds(ctx context.Context, r *Refresher, requests []string) ([]string, error) {
	if r.rebuild != noRebuild {
		return requests, nil
	}
	for _, request := range requests {
		if err := w.Redis.HSet(ctx, rebuildsKey, request, requestServed).Err(); err != nil {
			return requests, err
		}
	}
	states, err := w.Redis.HGetAll(ctx, rebuildsKey).Result()
	var open []string
	for request, state := range states {
		if state == requestOpen {
			open, r.rebuild = append(open, request), rebuildWanted
		}
	}
	return open, err
}

// forgetThePast has the step publish that the score history, and the past moments that API processes keep, are all out of date.
func (r *Refresher) forgetThePast(next *step) {
	r.history.reset(fact.Earliest)
	next.EarliestNewFact = new(fact.Earliest)
	r.rebuild = rebuildRecording
}

// RunExclusive runs job while no refresher runs. It fails if one goes on running.
func (w Worker) RunExclusive(ctx context.Context, job func(context.Context) error) error {
	// The lease of a process that was killed lapses meanwhile.
	for deadline := time.Now().Add(leaseLength + longestRest); ; {
		err := lease.Hold(ctx, w.Redis, leaseName, leaseLength, job)
		if !errors.Is(err, lease.ErrHeld) {
			return err
		}
		if time.Now().After(deadline) || wait.For(ctx, longestRest/4) != nil {
			return errors.New("`assay serve` is running on this data: stop it first")
		}
	}
}
