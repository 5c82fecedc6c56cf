package derive

import (
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/lease"
	"assay/internal/store"
)

const (
	leaseName    = "refresher"
	leaseLength  = 4 * time.Second // so that the next process takes over soon after a crash
	refreshEvery = time.Second
	// historyRest is how many times as long as it worked the recorder of history then rests.
	historyRest = 9
)

// Keeper has the Refresher run in whichever process holds the lease.
type Keeper struct {
	Deriver Deriver
	Redis   *redis.Client
	Clock   clockwork.Clock
	Log     zerolog.Logger
}

// Run refreshes whenever this process can get the lease, until ctx ends.
func (k Keeper) Run(ctx context.Context) {
	report := k.reporter("cannot refresh the figures; trying again")
	for {
		err := lease.Hold(ctx, k.Redis, leaseName, leaseLength, func(ctx context.Context) error {
			refresher := NewRefresher(k.Deriver, k.Clock)
			recorded := make(chan struct{})
			go func() {
				defer close(recorded)
				k.recordHistory(ctx, refresher)
			}()
			for ok := true; ok; ok = rest(ctx, refreshEvery) {
				report(ctx, refresher.Refresh(ctx))
			}
			<-recorded
			return ctx.Err()
		})
		if !errors.Is(err, lease.ErrHeld) {
			report(ctx, err)
		}
		if !rest(ctx, refreshEvery/2) {
			return
		}
	}
}

func (k Keeper) recordHistory(ctx context.Context, refresher *Refresher) {
	report := k.reporter("cannot record the score history; trying again")
	for pause := refreshEvery; rest(ctx, pause); {
		began := time.Now()
		_, err := refresher.RecordHistory(ctx)
		report(ctx, err)
		pause = max(refreshEvery, historyRest*time.Since(began))
	}
}

// reporter logs a failure when it begins, not each time that it repeats.
func (k Keeper) reporter(message string) func(context.Context, error) {
	failing := false
	return func(ctx context.Context, err error) {
		if err != nil && !failing && ctx.Err() == nil {
			k.Log.Error().Err(err).Msg(message)
		}
		failing = err != nil
	}
}

// AwaitCurrent returns once a recent generation includes every fact stored before the call.
func (k Keeper) AwaitCurrent(ctx context.Context) error {
	return k.await(ctx, func() error { return nil })
}

// CatchUp is AwaitCurrent for a command that runs no refresher: it does the work if no other process does.
// With history, it also writes all of the score history that is missing.
func (k Keeper) CatchUp(ctx context.Context, history bool) error {
	work := func() error {
		err := lease.Hold(ctx, k.Redis, leaseName, leaseLength, func(ctx context.Context) error {
			refresher := NewRefresher(k.Deriver, k.Clock)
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
	return k.await(ctx, work)
}

func (k Keeper) await(ctx context.Context, work func() error) error {
	s := k.Deriver.Store
	called, _, err := s.Watermark(ctx)
	if err != nil {
		return err
	}
	for {
		latest, err := s.LatestGeneration(ctx)
		if err != nil {
			return err
		}
		if latest.Number != 0 && k.Clock.Since(latest.At).Abs() <= 2*Heartbeat {
			pending, err := s.Arrivals(ctx, store.Stored{After: latest.Watermark, UpTo: called})
			if err != nil || len(pending) == 0 {
				return err
			}
		}
		if err := work(); err != nil {
			return err
		}
		if !rest(ctx, 50*time.Millisecond) {
			return ctx.Err()
		}
	}
}

// rest is false if ctx ended. It paces real work, so it does not use the clock that dates figures.
func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
