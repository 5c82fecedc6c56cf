package snapshot

import (
	"context"
	"errors"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/platform/fair"
	"assay/internal/store/generations"
)

// ErrExpired means that the state which a cursor names is no longer kept.
var ErrExpired = errors.New("the state that the cursor names is no longer kept")

// State names a snapshot, so that any process can find it again for the next page.
type State struct {
	Generation uint64
	AsOfMs     int64 // 0 for the generation's own moment
}

// State names the snapshot.
func (s *Snapshot) State() State {
	if s.Past {
		return State{s.Generation, s.At.UnixMilli()}
	}
	return State{Generation: s.Generation}
}

func (s *Loader) computeAt(ctx context.Context, t time.Time) (*Snapshot, error) {
	if _, err := s.Current(); err != nil {
		return nil, err
	}
	return s.others.get(ctx, State{AsOfMs: t.UnixMilli()}, s.wholeWork, func(ctx context.Context, generation uint64) (*Snapshot, error) {
		b := s.current.Load().replace()
		if err := s.deriver.All(ctx, t, b.Emit); err != nil {
			return nil, err
		}
		past := b.Snapshot(t, generation)
		past.Past = true
		return past, nil
	})
}

// SomeAt is At for a caller that will only look up the ids. It computes no other entity, so nothing can be ranked or listed in it.
func (s *Loader) SomeAt(ctx context.Context, ids []fact.ID, t time.Time) (*Snapshot, error) {
	current, err := s.CurrentIn(ctx)
	if err != nil {
		return nil, err
	}
	t = fact.Moment(t)
	if whole := s.others.ready(State{AsOfMs: t.UnixMilli()}); whole != nil {
		return whole, nil
	}
	derive.CountEntities(ctx, len(ids))
	b := NewBuilder()
	if err := s.deriver.Some(ctx, ids, t, b.Emit); err != nil {
		return nil, err
	}
	past := b.Snapshot(t, current.Generation)
	past.Past, past.partial = true, true
	return past, nil
}

// Keep holds on to a snapshot for a while, because someone was given a cursor into it.
func (s *Loader) Keep(snapshot *Snapshot) { s.others.keep(snapshot) }

// Resume finds the snapshot that a cursor names, even one that another process gave out.
func (s *Loader) Resume(ctx context.Context, state State) (*Snapshot, error) {
	if current, err := s.CurrentIn(ctx); err != nil || current.State() == state {
		return current, err
	}
	if kept := s.others.kept(state); kept != nil {
		return kept, nil
	}
	if state.AsOfMs != 0 {
		return s.resumePast(ctx, state)
	}
	g, err := s.keptGeneration(ctx, state.Generation)
	if err != nil {
		return nil, err
	}
	current, later, err := s.currentFrom(ctx, g.Number)
	if err != nil || current.Generation == g.Number {
		return current, err
	}
	if later.Origin != g.Origin || later.Number < g.Number {
		return s.others.get(ctx, state, s.wholeWork, func(ctx context.Context, _ uint64) (*Snapshot, error) {
			derive.CountEntities(ctx, current.rows.Len())
			rows, err := s.generations.LoadRows(ctx, g, 0, current.rowByHash)
			return current.replace().add(rows...).Snapshot(g.At, g.Number), s.unlessDropped(ctx, g, err)
		})
	}
	return s.others.get(ctx, state, s.rewinds, func(ctx context.Context, _ uint64) (*Snapshot, error) {
		earlier, err := s.rewind(ctx, current, later, g)
		return earlier, s.unlessDropped(ctx, g, err)
	})
}

// rewind turns the snapshot of one generation into that of an earlier one with the same origin, reading only the entities written since.
func (s *Loader) rewind(ctx context.Context, current *Snapshot, from, to generations.Generation) (*Snapshot, error) {
	hashes, err := s.generations.WrittenSince(ctx, from, to.Number)
	if err != nil {
		return nil, err
	}
	derive.CountEntities(ctx, len(hashes))
	rows, err := s.generations.LoadSome(ctx, to, hashes, current.rowByHash)
	b := current.amend()
	b.unseen = make([]bool, current.rows.Len())
	for _, hash := range hashes {
		if slot, found := current.byHash.find(hash); found {
			b.unseen[slot] = true
		}
	}
	return b.add(rows...).Snapshot(to.At, to.Number), err
}

func (s *Loader) keptGeneration(ctx context.Context, number uint64) (generations.Generation, error) {
	g, err := s.generations.GenerationNumbered(ctx, number)
	if err == nil && g.Number == 0 {
		return g, ErrExpired
	}
	return g, err
}

// unlessDropped gives the outcome of reading a generation, or ErrExpired if its rows may have gone meanwhile.
func (s *Loader) unlessDropped(ctx context.Context, g generations.Generation, outcome error) error {
	if _, err := s.keptGeneration(ctx, g.Number); err != nil {
		return err
	}
	return outcome
}

// currentFrom gives the current snapshot and its generation, once this process has caught up with the one numbered.
func (s *Loader) currentFrom(ctx context.Context, number uint64) (*Snapshot, generations.Generation, error) {
	if s.current.Load().Generation < number {
		// Every request gains from this load, so it does not wait its caller's turn.
		if err := s.Load(fair.WithCaller(ctx, fair.Caller{})); err != nil {
			return nil, generations.Generation{}, err
		}
	}
	current := s.current.Load()
	g, err := s.keptGeneration(ctx, current.Generation)
	return current, g, err
}

// resumePast computes the moment again, which gives the same state if no fact dated by then has come since.
func (s *Loader) resumePast(ctx context.Context, state State) (*Snapshot, error) {
	t := time.UnixMilli(state.AsOfMs)
	if err := s.unchangedSince(ctx, state.Generation, t); err != nil {
		return nil, err
	}
	past, err := s.At(ctx, t)
	if err != nil {
		return nil, err
	}
	return past, s.unchangedSince(ctx, min(state.Generation, past.Generation), t)
}

// unchangedSince gives ErrExpired if a fact dated at or before t came after a generation.
func (s *Loader) unchangedSince(ctx context.Context, generation uint64, t time.Time) error {
	earliest, err := s.generations.EarliestNewFactSince(ctx, generation)
	if err == nil && earliest != nil && !earliest.After(t) {
		return ErrExpired
	}
	return err
}
