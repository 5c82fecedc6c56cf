// Package snapshot holds every entity at one moment in memory, for lists, filters and look-ups.
package snapshot

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"time"

	"assay/internal/entity"
	"assay/internal/fact"
)

// Snapshot never changes. Successive ones share the entities that did not change.
type Snapshot struct {
	At         time.Time // the moment for which the figures hold
	Generation uint64    // the generation that it is, or in which it was computed
	Past       bool      // computed for a moment that was asked for

	entities []*entity.Entity // by id, aliases and deleted ones included
	ranks    func() ranks
	memo     sync.Map
}

type ranks struct {
	now    map[fact.ID]int
	before [len(entity.Periods)]map[fact.ID]int
}

func byID(a, b *entity.Entity) int { return cmp.Compare(a.ID, b.ID) }

// New makes a snapshot of the entities, whose slice it takes over.
func New(at time.Time, generation uint64, entities []*entity.Entity) *Snapshot {
	return (&Snapshot{}).amended(at, generation, entities)
}

// amended is the snapshot with some entities replaced, added or gone.
func (s *Snapshot) amended(at time.Time, generation uint64, changed []*entity.Entity) *Snapshot {
	slices.SortFunc(changed, byID)
	merged, rest := make([]*entity.Entity, 0, len(s.entities)+len(changed)), s.entities
	for _, e := range changed {
		i, replaces := slices.BinarySearchFunc(rest, e, byID)
		merged = append(merged, rest[:i]...)
		if rest = rest[i:]; replaces {
			rest = rest[1:]
		}
		if !e.Absent {
			merged = append(merged, e)
		}
	}
	merged = append(merged, rest...)
	next := &Snapshot{At: at, Generation: generation, entities: merged, ranks: s.ranks}
	if next.ranks == nil || slices.ContainsFunc(changed, func(e *entity.Entity) bool { return e.Kind.Scored() }) {
		next.ranks = sync.OnceValue(func() ranks { return rank(merged) })
	}
	return next
}

func rank(entities []*entity.Entity) ranks {
	now, before := entity.Ranking{}, [len(entity.Periods)]entity.Ranking{{}, {}}
	for _, e := range entities {
		if e.Scorecard == nil {
			continue
		}
		now.Enter(e.ID, e.Scorecard.Value, e.Status == fact.Active)
		for period, past := range e.Scorecard.Before {
			before[period].Enter(e.ID, past.Value, past.Active)
		}
	}
	all := ranks{now: now.Ranks()}
	for period, ranking := range before {
		all.before[period] = ranking.Ranks()
	}
	return all
}

// Stored finds an id as it was derived, be it an alias or deleted. It is nil for an id without facts.
func (s *Snapshot) Stored(id fact.ID) *entity.Entity {
	i, found := slices.BinarySearchFunc(s.entities, id, func(e *entity.Entity, id fact.ID) int { return cmp.Compare(e.ID, id) })
	if !found {
		return nil
	}
	return s.entities[i]
}

// Entity finds the entity that an id or alias names. It is nil for one that is unknown or deleted.
func (s *Snapshot) Entity(id fact.ID) *entity.Entity {
	e := s.Stored(id)
	if e != nil && e.AliasOf != "" {
		e = s.Stored(e.AliasOf)
	}
	if e == nil || !e.Shown() {
		return nil
	}
	return e
}

// All yields the entities that are shown, by id.
func (s *Snapshot) All() iter.Seq[*entity.Entity] {
	return func(yield func(*entity.Entity) bool) {
		for _, e := range s.entities {
			if e.Shown() && !yield(e) {
				return
			}
		}
	}
}

// Rank is the entity's place within its kind, or nil if it is unrated or not active.
func (s *Snapshot) Rank(id fact.ID) *int {
	if place, ranked := s.ranks().now[id]; ranked {
		return &place
	}
	return nil
}

// RankChange is how many places the entity rose over the period, or nil if it lacks either rank.
func (s *Snapshot) RankChange(id fact.ID, period entity.Period) *int {
	now := s.Rank(id)
	before, ranked := s.ranks().before[period][id]
	if now == nil || !ranked {
		return nil
	}
	return new(before - *now)
}

// Memo computes a value once per snapshot. Keys must come from a small, fixed set, and each have one type of value.
func Memo[K comparable, V any](s *Snapshot, key K, compute func() V) V {
	once, found := s.memo.Load(key)
	if !found {
		once, _ = s.memo.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}
