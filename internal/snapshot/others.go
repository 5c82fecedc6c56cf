package snapshot

import (
	"context"
	"errors"
	"time"

	"assay/internal/entity"
	"assay/internal/fact"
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

// At is the snapshot for a moment, computed from the facts stored so far.
func (s *Source) At(ctx context.Context, t time.Time) (*Snapshot, error) {
	if _, err := s.Current(); err != nil {
		return nil, err
	}
	t = fact.Moment(t)
	return s.others.get(ctx, State{AsOfMs: t.UnixMilli()}, func(ctx context.Context, generation uint64) (*Snapshot, error) {
		var entities []*entity.Entity
		err := s.deriver.All(ctx, t, func(batch []*entity.Entity) error {
			entities = append(entities, batch...)
			return nil
		})
		if err != nil {
			return nil, err
		}
		past := New(t, generation, entities)
		past.Past = true
		return past, nil
	})
}

// Keep holds on to a snapshot for a while, because someone was given a cursor into it.
func (s *Source) Keep(snapshot *Snapshot) { s.others.keep(snapshot) }

// Resume finds the snapshot that a cursor names, even one that another process gave out.
func (s *Source) Resume(ctx context.Context, state State) (*Snapshot, error) {
	if current, err := s.Current(); err != nil || current.State() == state {
		return current, err
	}
	if kept := s.others.kept(state); kept != nil {
		return kept, nil
	}
	if state.AsOfMs != 0 {
		return s.resumePast(ctx, state)
	}
	st := s.deriver.Store
	g, err := st.GenerationNumbered(ctx, state.Generation)
	if err != nil {
		return nil, err
	}
	if g.Number == 0 {
		return nil, ErrExpired
	}
	return s.others.get(ctx, state, func(ctx context.Context, _ uint64) (*Snapshot, error) {
		entities, err := st.LoadEntities(ctx, g, 0, nil)
		return New(g.At, g.Number, entities), err
	})
}

// resumePast computes the moment again, which gives the same state if no fact dated by then has come since.
func (s *Source) resumePast(ctx context.Context, state State) (*Snapshot, error) {
	t := time.UnixMilli(state.AsOfMs)
	past, err := s.At(ctx, t)
	if err != nil {
		return nil, err
	}
	earliest, err := s.deriver.Store.EarliestNewsSince(ctx, min(state.Generation, past.Generation))
	if err == nil && earliest != nil && !earliest.After(t) {
		return nil, ErrExpired
	}
	return past, err
}
