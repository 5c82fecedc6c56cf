// Package feed writes the change feed.
//
// Changes that facts state are found by when the facts were stored, so a late fact is not passed over, and
// logging one twice adds nothing. Changes of state are found by comparing the snapshot with what the feed
// itself last said. So the writer can stop anywhere, and the next one skips and repeats nothing.
package feed

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/internal/platform/lease"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
)

const (
	// leastMove is how many points a score must be from the one that the feed last gave.
	leastMove        = 1.0
	servicesPerQuery = 2000
	recentChecks     = 3 * time.Hour
	checkpointEvery  = time.Minute
	leaseLength      = 8 * time.Second
	lookEvery        = time.Second
)

// Writer adds each generation's changes to the feed. Only one may run on a database at a time.
type Writer struct {
	Market    market.Market
	Snapshots *snapshot.Source

	state *state // nil at first, and whenever the feed may be other than it remembers
}

type state struct {
	announced        map[fact.ID]*float64
	head             uint64
	last             *snapshot.Snapshot
	watermark, saved time.Time
}

// Run writes whenever this process can get the lease, until ctx ends.
func (w *Writer) Run(ctx context.Context, client *redis.Client, log zerolog.Logger) {
	lease.Repeat(ctx, client, lease.Job{Name: "change-feed", Length: leaseLength, Every: lookEvery, Step: w.Advance}, log)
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
	s, err := w.takeState(ctx)
	if err != nil || generation.Watermark.Before(s.watermark) {
		return err // or this process is behind the last writer, and must not take back what that said
	}
	if err := w.log(ctx, s, snap, clickhouse.Stored{After: s.watermark, UpTo: generation.Watermark}); err != nil {
		return err
	}
	head, err := st.Journal.ChangeHead(ctx)
	if err == nil && (head != s.head || generation.Watermark.Sub(s.saved) >= checkpointEvery) {
		err, s.saved = st.Journal.SaveChangeCheckpoint(ctx, generation.Watermark), generation.Watermark
	}
	if err == nil {
		s.head, s.last, s.watermark, w.state = head, snap, generation.Watermark, s
	}
	return err
}

// takeState leaves the writer without one, so that a step that fails halfway is followed by a fresh read.
func (w *Writer) takeState(ctx context.Context) (*state, error) {
	st, s := w.Market.Deriver.Store, w.state
	w.state = nil
	head, err := st.Journal.ChangeHead(ctx)
	if err != nil || s != nil && s.head == head {
		return s, err
	}
	s = &state{head: head, announced: map[fact.ID]*float64{}}
	if s.watermark, err = st.Journal.ChangeCheckpoint(ctx); err != nil {
		return nil, err
	}
	announced, err := st.Journal.AnnouncedEntities(ctx)
	for _, a := range announced {
		s.announced[a.Entity] = a.Score
	}
	return s, err
}

func (w *Writer) log(ctx context.Context, s *state, snap *snapshot.Snapshot, stored clickhouse.Stored) error {
	st := w.Market.Deriver.Store
	services, scored, err := w.touched(ctx, stored)
	if err != nil {
		return err
	}
	stated, err := st.Journal.StatedChanges(ctx, stored)
	if err != nil {
		return err
	}
	flags, err := w.flagChanges(ctx, s.last, snap, scored)
	if err != nil {
		return err
	}
	optOuts, err := w.optOutChanges(ctx, stored, snap.At)
	if err != nil {
		return err
	}
	if err := st.Journal.AppendChanges(ctx, snap.Generation, slices.Concat(s.announce(snap), stated, flags, optOuts)); err != nil {
		return err
	}
	if err := w.logFlips(ctx, s.last, snap, services, stored.UpTo); err != nil {
		return err
	}
	return w.restateVerdicts(ctx, s.last, snap, services)
}

// logFlips reads a service's whole history only if the last snapshot shows no recent probe before its new ones.
func (w *Writer) logFlips(ctx context.Context, last, snap *snapshot.Snapshot, services []generations.Touch, upTo time.Time) error {
	st, recently := w.Market.Deriver.Store, snap.At.Add(-recentChecks)
	byReach := map[time.Time][]generations.Touch{}
	for _, touch := range services {
		reach := fact.Earliest
		if checked := lastCheckedIn(last, touch.Entity); checked.After(recently) && checked.Before(touch.Earliest) {
			reach = recently
		}
		byReach[reach] = append(byReach[reach], touch)
	}
	for _, reach := range []time.Time{fact.Earliest, recently} {
		for batch := range slices.Chunk(byReach[reach], servicesPerQuery) {
			ids := make([]fact.ID, len(batch))
			for i, touch := range batch {
				ids[i] = touch.Entity
			}
			flips, err := st.Journal.Flips(ctx, ids, reach, batch[0].Earliest, upTo)
			if err != nil {
				return err
			}
			if err := st.Journal.AppendChanges(ctx, snap.Generation, flips); err != nil {
				return err
			}
		}
	}
	return nil
}

func lastCheckedIn(snap *snapshot.Snapshot, id fact.ID) time.Time {
	if snap != nil {
		if e := snap.Stored(id); e != nil && e.Window != nil && e.Window.LastCheckedAt != nil {
			return *e.Window.LastCheckedAt
		}
	}
	return time.Time{}
}

// touched lists the services with new probes, by their earliest, and the scored entities with new readings.
func (w *Writer) touched(ctx context.Context, stored clickhouse.Stored) (services []generations.Touch, scored []fact.ID, err error) {
	st := w.Market.Deriver.Store
	arrivals, err := st.Generations.Arrivals(ctx, stored)
	arrivals = slices.DeleteFunc(arrivals, func(a generations.Arrival) bool { return !a.OfProbes() && !a.OfScoreInputs() })
	if err != nil || len(arrivals) == 0 {
		return nil, nil, err
	}
	touches, err := st.Generations.Touched(ctx, stored, arrivals)
	for _, touch := range touches {
		if touch.Entity.Kind().Scored() {
			scored = append(scored, touch.Entity)
		} else if slices.ContainsFunc(arrivals, generations.Arrival.OfProbes) {
			services = append(services, touch)
		}
	}
	slices.SortFunc(services, func(a, b generations.Touch) int { return a.Earliest.Compare(b.Earliest) })
	return services, scored, err
}

// announce gives what came, went or moved, and notes it as said.
func (s *state) announce(snap *snapshot.Snapshot) []fact.Change {
	var changes []fact.Change
	shown := 0
	for e := range snap.All() {
		shown++
		change := fact.Change{Entity: e.ID, At: snap.At}
		if e.Scorecard != nil {
			change.ScoreAfter = e.Scorecard.Value
		}
		switch before, known := s.announced[e.ID]; {
		case !known:
			change.Type = fact.ChangeAdded
		case moved(before, change.ScoreAfter):
			change.Type, change.ScoreBefore = fact.ChangeScore, before
		default:
			continue
		}
		changes, s.announced[e.ID] = append(changes, change), change.ScoreAfter
	}
	if len(s.announced) == shown {
		return changes
	}
	for id, score := range s.announced {
		if e := snap.Entity(id); e == nil || e.ID != id {
			change := fact.Change{Type: fact.ChangeRemoved, Entity: id, At: snap.At, ScoreBefore: score}
			if e != nil {
				change.Subject = string(e.ID)
			}
			changes = append(changes, change)
			delete(s.announced, id)
		}
	}
	return changes
}

func moved(before, after *float64) bool {
	if before == nil || after == nil {
		return (before == nil) != (after == nil)
	}
	return math.Abs(*after-*before) >= leastMove
}

// flagChanges works out the flag history of every entity whose flags can have changed: time alone changes only those that the snapshots show.
func (w *Writer) flagChanges(ctx context.Context, last, snap *snapshot.Snapshot, touched []fact.ID) ([]fact.Change, error) {
	fresh := map[*entity.Entity]bool{}
	for _, id := range touched {
		fresh[snap.Entity(id)] = true
	}
	var suspects []*entity.Entity
	for e := range snap.All() {
		if e.Scorecard != nil && (last == nil || fresh[e] || last.Stored(e.ID) != e && flagged(e, last.Stored(e.ID))) {
			suspects = append(suspects, e)
		}
	}
	if len(suspects) == 0 {
		return nil, nil
	}
	episodes, err := w.Market.Flags(ctx, suspects, fact.Earliest, snap.At)
	var changes []fact.Change
	for id, ofEntity := range episodes {
		for _, episode := range ofEntity {
			changes = append(changes, fact.Change{Type: fact.ChangeFlagRaised, Entity: id, At: episode.RaisedAt, Subject: episode.Rule, Detail: episode.Reason})
			if episode.ClearedAt != nil {
				changes = append(changes, fact.Change{Type: fact.ChangeFlagCleared, Entity: id, At: *episode.ClearedAt, Subject: episode.Rule})
			}
		}
	}
	slices.SortFunc(changes, func(a, b fact.Change) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Entity, b.Entity)) })
	return changes, err
}

func flagged(versions ...*entity.Entity) bool {
	return slices.ContainsFunc(versions, func(e *entity.Entity) bool { return e != nil && e.Scorecard != nil && len(e.Scorecard.Flags) > 0 })
}
