// Package snapshot holds every entity at one moment in memory, for lists, filters and look-ups.
package snapshot

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// Snapshot never changes. Successive ones share the entities that did not change.
type Snapshot struct {
	At         time.Time // the moment for which the figures hold
	Generation uint64    // the generation that it is, or in which it was computed
	Past       bool      // computed for a moment that was asked for

	entities []*entity.Entity // by id, aliases and deleted ones included
	shared   int              // how many of them a later snapshot holds too, if it was made from one
	orders   sync.Map         // of *keptOrder by orderName
	memo     sync.Map
}

func byID(a, b *entity.Entity) int { return cmp.Compare(a.ID, b.ID) }

// sortByID sorts copies of the ids, which spares each comparison two reads from all over the memory.
func sortByID(entities []*entity.Entity) {
	type keyed struct {
		id     fact.ID
		entity *entity.Entity
	}
	all := make([]keyed, len(entities))
	for i, e := range entities {
		all[i] = keyed{e.ID, e}
	}
	slices.SortFunc(all, func(a, b keyed) int { return strings.Compare(string(a.id), string(b.id)) })
	for i := range all {
		entities[i] = all[i].entity
	}
}

// New makes a snapshot of the entities, whose slice it takes over.
func New(at time.Time, generation uint64, entities []*entity.Entity) *Snapshot {
	return (&Snapshot{}).amended(at, generation, entities)
}

// replaced is the snapshot with all of its entities new.
func (s *Snapshot) replaced(at time.Time, generation uint64, entities []*entity.Entity) *Snapshot {
	next := New(at, generation, entities)
	s.handOver(next, func(kind fact.Kind, l sorted) sorted { return l.order.sort(l.order.among(kind, next.entities)) })
	return next
}

// amended is the snapshot with some entities replaced, added or gone.
func (s *Snapshot) amended(at time.Time, generation uint64, changed []*entity.Entity) *Snapshot {
	next, update := s.merged(at, generation, changed)
	s.handOver(next, update)
	return next
}

// rewound is amended for an earlier generation. The snapshot keeps its orders, since it is still the current one.
func (s *Snapshot) rewound(at time.Time, generation uint64, changed []*entity.Entity) *Snapshot {
	earlier, update := s.merged(at, generation, changed)
	earlier.shared = max(0, len(earlier.entities)-len(changed))
	for key, entry := range s.orders.Range {
		name, k := key.(orderName), entry.(*keptOrder)
		earlier.orders.Store(name, &keptOrder{list: sync.OnceValue(func() sorted { return update(name.kind, k.list()) })})
	}
	return earlier
}

// merged gives a snapshot without orders, and the way to turn one of this snapshot's orders into its own.
func (s *Snapshot) merged(at time.Time, generation uint64, changed []*entity.Entity) (*Snapshot, func(fact.Kind, sorted) sorted) {
	sortByID(changed)
	var old []*entity.Entity
	merged := make([]*entity.Entity, 0, len(s.entities)+len(changed))
	rest := s.entities
	for _, e := range changed {
		i, replaces := slices.BinarySearchFunc(rest, e, byID)
		merged = append(merged, rest[:i]...)
		rest = rest[i:]
		if replaces {
			old, rest = append(old, rest[0]), rest[1:]
		}
		if !e.Absent {
			merged = append(merged, e)
		}
	}
	next := &Snapshot{At: at, Generation: generation, entities: append(merged, rest...)}
	return next, func(kind fact.Kind, l sorted) sorted {
		return l.amended(l.order.among(kind, old), l.order.among(kind, changed))
	}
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

// Deleted lists the ids of the entities that have facts and are not shown.
func (s *Snapshot) Deleted() []fact.ID {
	var ids []fact.ID
	for _, e := range s.entities {
		if e.Exists() && !e.Shown() {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// Memo computes a value once per snapshot. Keys must come from a small, fixed set, and each have one type of value.
func Memo[K comparable, V any](s *Snapshot, key K, compute func() V) V {
	once, found := s.memo.Load(key)
	if !found {
		once, _ = s.memo.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}
