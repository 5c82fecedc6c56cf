// Package retention removes old probes, once everything that is computed from them has taken them in.
package retention

import (
	"context"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/domain/fact"
	"assay/internal/platform/lease"
	"assay/internal/store"
	"assay/internal/store/rollup"
)

const (
	// Pause lies between the steps of a removal. It outlasts clickhouse.HorizonLag and an insert's retries together.
	Pause       = 2 * time.Minute
	pollEvery   = 30 * time.Second
	leaseLength = 20 * time.Second
)

// Worker moves the horizon, and removes the probes before it.
type Worker struct {
	Store *store.Store
	Clock clockwork.Clock
	Days  int // for which probes are kept; with 0 it only finishes a removal that was begun
	Pause time.Duration
	Log   zerolog.Logger
}

// Run works whenever this process can get the lease, until ctx ends.
func (w Worker) Run(ctx context.Context, client *redis.Client) {
	lease.Repeat(ctx, client, lease.Job{Name: "retention", Length: leaseLength, Every: pollEvery, Step: w.Advance}, w.Log)
}

// Advance takes the steps that are due.
func (w Worker) Advance(ctx context.Context) error {
	before, err := w.Store.DB.Horizon(ctx)
	if err != nil || w.Days == 0 && before.At.IsZero() {
		return err
	}
	now, mark, err := w.Store.DB.Watermark(ctx)
	if err != nil {
		return err
	}
	removal := rollup.Removal{Settled: mark.Add(-w.Pause)}
	if w.Days > 0 {
		// One clock that is ahead must not remove what is recent.
		removal.Before = fact.Weekly.SlotStart(earliest(now, w.Clock.Now()).UTC().AddDate(0, 0, -w.Days))
	}
	if removal.TakenIn, err = w.takenIn(ctx); err != nil {
		return err
	}
	if err := w.Store.Rollup.RemoveProbes(ctx, removal); err != nil {
		return err
	}
	after, err := w.Store.DB.Horizon(ctx)
	if err == nil && after.At.After(before.At) {
		w.Log.Info().Str("horizon", after.At.Format(time.DateOnly)).Msg("removing the checks before the horizon")
	}
	return err
}

// takenIn is the time up to which the figures, the incidents and the change feed all have the stored probes.
func (w Worker) takenIn(ctx context.Context) (time.Time, error) {
	generation, err := w.Store.Generations.LatestGeneration(ctx)
	if err != nil {
		return time.Time{}, err
	}
	incidents, err := w.Store.Journal.IncidentCheckpoint(ctx)
	if err != nil {
		return time.Time{}, err
	}
	feed, err := w.Store.Journal.ChangeCheckpoint(ctx)
	return earliest(generation.Watermark, incidents, feed), err
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
