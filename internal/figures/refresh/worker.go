package refresh

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/figures/derive"
	"assay/internal/platform/lease"
	"assay/internal/platform/wait"
	"assay/internal/store/clickhouse"
)

const (
	leaseName   = "refresher"
	leaseLength = 4 * time.Second // so that the next process takes over soon after a crash
	// historyRest is how many times as long as it worked the recorder of history then rests.
	historyRest = 9
)

// Worker runs a Refresher in whichever process holds the lease.
type Worker struct {
	Deriver derive.Deriver
	Redis   *redis.Client
	Clock   clockwork.Clock
	Log     zerolog.Logger
	Reader  Reader // may be nil
	// ObserveCheck is given the counts of each daily check of the carried-over figures. It may be nil.
	ObserveCheck func(same, different int)
}

// Run refreshes whenever this process can get the lease, until ctx ends.
func (w Worker) Run(ctx context.Context) {
	report := lease.Reporter(w.Log, "cannot refresh the figures; trying again")
	lease.Keep(ctx, w.Redis, leaseName, leaseLength, longestRest/2, report, func(held context.Context) error {
		refresher := NewRefresher(w.Deriver, w.Clock).ReadBy(w.Reader).OnCarryOverCheck(w.reportCheck)
		refresher.inBackground = true
		defer refresher.stopJobs()
		var (
			recording sync.WaitGroup
			rebuilds  []string
			hurried   atomic.Bool
		)
		defer recording.Wait()
		recording.Go(func() { w.recordHistory(clickhouse.InBackground(held), refresher, &hurried) })
		for {
			began := time.Now()
			err := refresher.Refresh(clickhouse.Urgent(held))
			if err == nil {
				rebuilds, err = w.serveRebuilds(held, refresher, rebuilds)
			}
			report(held, err)
			w.Log.Debug().Dur("took", time.Since(began)).Msg("refreshed")
			hurried.Store(refresher.rebuild == rebuildRecording)
			if err := wait.For(held, refresher.restAfter(time.Since(began))); err != nil {
				return err
			}
		}
	})
}

func (w Worker) reportCheck(check CarryOverCheck) {
	const maxExamples = 10
	different := len(check.Different)
	event := w.Log.Info()
	if different > 0 {
		event = w.Log.Warn().Interface("examples", check.Different[:min(different, maxExamples)])
	}
	event.Int("same", check.Same).Int("different", different).Msg("computed the figures from nothing, and compared them with those carried over")
	if w.ObserveCheck != nil {
		w.ObserveCheck(check.Same, different)
	}
}

// recordHistory takes a tenth of the time, unless it is hurried because a rebuild waits for it.
func (w Worker) recordHistory(ctx context.Context, refresher *Refresher, hurried *atomic.Bool) {
	report := lease.Reporter(w.Log, "cannot record the score history; trying again")
	for ctx.Err() == nil {
		began := time.Now()
		more, err := refresher.RecordHistory(ctx)
		report(ctx, err)
		if more && hurried.Load() {
			continue
		}
		rested := time.Now().Add(historyRest * time.Since(began))
		for wait.For(ctx, longestRest) == nil {
			if hurried.Load() || time.Now().After(rested) {
				break
			}
		}
	}
}

// AwaitCurrent returns once a recent generation includes every fact stored before the call.
func (w Worker) AwaitCurrent(ctx context.Context) error {
	return w.await(ctx, func() error { return nil })
}

// CatchUp is AwaitCurrent for a command that runs no refresher: it does the work if no other process does.
// With history, it also writes all of the score history that is missing.
func (w Worker) CatchUp(ctx context.Context, history bool) error {
	work := func() error {
		err := lease.Hold(ctx, w.Redis, leaseName, leaseLength, func(ctx context.Context) error {
			refresher := NewRefresher(w.Deriver, w.Clock).ReadBy(w.Reader)
			if err := refresher.Refresh(ctx); err != nil || !history {
				return err
			}
			return refresher.CompleteHistory(ctx)
		})
		if errors.Is(err, lease.ErrHeld) {
			return nil
		}
		return err
	}
	if history {
		if err := work(); err != nil {
			return err
		}
	}
	return w.await(ctx, work)
}

func (w Worker) await(ctx context.Context, work func() error) error {
	s := w.Deriver.Store
	called, _, err := s.DB.Watermark(ctx)
	if err != nil {
		return err
	}
	// Measured from the call, since a base may itself take longer than this.
	recent := w.Clock.Now().Add(-2 * Heartbeat)
	for {
		latest, err := s.Generations.LatestGeneration(ctx)
		if err != nil {
			return err
		}
		if latest.Number != 0 && !latest.At.Before(recent) && w.Clock.Until(latest.At) <= 2*Heartbeat {
			pending, err := s.Generations.NewFactsWithin(ctx, clickhouse.Stored{After: latest.Watermark, UpTo: called})
			if err != nil || len(pending) == 0 {
				return err
			}
		}
		if err := work(); err != nil {
			return err
		}
		if err := wait.For(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}
