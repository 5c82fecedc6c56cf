// Package feed writes the change feed.
//
// Changes that facts state are found by when the facts were stored, so a late fact is not passed over, and
// logging one twice adds nothing. Changes of state are found by comparing the snapshot with what the feed
// itself last said. So the writer can stop anywhere, and the next one skips and repeats nothing.
package feed

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/internal/platform/lease"
	"assay/internal/store/clickhouse"
)

const (
	servicesPerQuery = 2000
	checkpointEvery  = time.Minute
	leaseLength      = 8 * time.Second
	pollEvery        = time.Second
)

// Writer adds each generation's changes to the feed. Only one may run on a database at a time.
type Writer struct {
	Market    market.Market
	Snapshots *snapshot.Loader

	state *state // nil at first, and after a failed step
}

type state struct {
	announced        announced
	unknown          []fact.ID
	head             uint64
	last             *snapshot.Snapshot
	watermark, saved time.Time
}

// Run writes whenever this process can get the lease, until ctx ends.
func (w *Writer) Run(ctx context.Context, client *redis.Client, log zerolog.Logger) {
	lease.Repeat(ctx, client, lease.Job{Name: "change-feed", Length: leaseLength, Every: pollEvery, Step: w.Advance}, log)
}

// Advance logs all that changed up to the current snapshot.
func (w *Writer) Advance(ctx context.Context) error {
	snap, err := w.Snapshots.Current()
	if err != nil || w.state != nil && w.state.last == snap {
		return err
	}
	st := w.Market.Deriver.Store
	generation, err := st.Generations.GenerationNumbered(ctx, snap.Generation)
	if err != nil {
		return err
	}
	s, err := w.takeState(ctx, snap)
	if err != nil || generation.Watermark.Before(s.watermark) {
		return err // without an error, skip: this snapshot is older than the feed's checkpoint
	}
	next := step{
		store: st, market: w.Market, last: s.last, snap: snap, announced: s.announced, unknown: s.unknown,
		stored: clickhouse.Stored{After: s.watermark, UpTo: generation.Watermark},
	}
	if err := next.run(ctx); err != nil {
		return err
	}
	head, err := st.Journal.ChangeHead(ctx)
	if err == nil && (head != s.head || generation.Watermark.Sub(s.saved) >= checkpointEvery) {
		err = st.Journal.SaveChangeCheckpoint(ctx, generation.Watermark)
		s.saved = generation.Watermark
	}
	if err == nil {
		w.state = &state{announced: s.announced, head: head, last: snap, watermark: generation.Watermark, saved: s.saved}
	}
	return err
}

// takeState leaves the writer without one, so that a step that fails halfway is followed by a fresh read.
func (w *Writer) takeState(ctx context.Context, snap *snapshot.Snapshot) (*state, error) {
	st, s := w.Market.Deriver.Store, w.state
	w.state = nil
	head, err := st.Journal.ChangeHead(ctx)
	if err != nil || s != nil && s.head == head {
		return s, err
	}
	s = &state{head: head}
	if s.watermark, err = st.Journal.ChangeCheckpoint(ctx); err != nil {
		return nil, err
	}
	s.announced, s.unknown, err = readAnnounced(ctx, st.Journal, snap)
	return s, err
}
