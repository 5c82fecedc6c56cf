// Package snapshot holds every entity at one moment in memory, for lists, filters and look-ups.
//
// Each id keeps its slot from one snapshot to the next, and all that lies by slot is shared between them in chunks.
// So a new generation takes time for what it changed, and not for how many entities there are.
package snapshot

import (
	"iter"
	"sync"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/platform/chunked"
)

// Snapshot never changes.
type Snapshot struct {
	At         time.Time // the moment for which the figures hold
	Generation uint64    // the generation that it is, or in which it was computed
	Past       bool      // computed for a moment that was asked for

	rows    chunked.List[*row.Row] // by slot, with aliases, deleted entities and absent ids
	byHash  sorted
	orders  sync.Map // of *keptOrder by orderName
	own     int      // how many rows it does not share with the snapshot that it was made from
	partial bool     // it has only the entities that were asked for

	memo        sync.Map
	profileMemo *sync.Map // shared with the snapshots that differ only in windows
}

// New makes a snapshot of the entities.
func New(at time.Time, generation uint64, entities []*entity.Entity) *Snapshot {
	b := NewBuilder()
	_ = b.Emit(entities)
	return b.Snapshot(at, generation)
}

func (s *Snapshot) rowByHash(hash uint64) *row.Row {
	if slot, found := s.byHash.find(hash); found {
		return s.rows.At(slot)
	}
	return nil
}

// StoredRow finds an id as it was derived, be it an alias or deleted. It is nil for an id without facts.
func (s *Snapshot) StoredRow(id fact.ID) *row.Row {
	if r := s.rowByHash(id.Hash()); r != nil && !r.IsAbsent() {
		return r
	}
	return nil
}

// Row finds the entity that an id or alias names. It is nil for one that is unknown or deleted.
func (s *Snapshot) Row(id fact.ID) *row.Row { return s.shown(s.rowByHash(id.Hash())) }

func (s *Snapshot) shown(r *row.Row) *row.Row {
	if r != nil && !r.Shown() {
		r = s.StoredRow(fact.ID(r.Text(row.AliasOf)))
	}
	if r == nil || !r.Shown() {
		return nil
	}
	return r
}

// Stored is StoredRow, unpacked.
func (s *Snapshot) Stored(id fact.ID) *entity.Entity { return s.StoredRow(id).Entity() }

// Entity is Row, unpacked. Each call gives a new copy.
func (s *Snapshot) Entity(id fact.ID) *entity.Entity { return s.Row(id).Entity() }

// EntityByHash is Entity, for the hash of the id.
func (s *Snapshot) EntityByHash(hash uint64) *entity.Entity {
	return s.shown(s.rowByHash(hash)).Entity()
}

// Select yields the rows that a filter picks, in no order. That is quicker than any order, since it follows their places in memory.
func (s *Snapshot) Select(f row.Filter) iter.Seq[*row.Row] {
	s.requireWhole()
	return func(yield func(*row.Row) bool) {
		for _, r := range s.rows.All() {
			if f.Admits(r) && !yield(r) {
				return
			}
		}
	}
}

// requireWhole turns what would be a wrong answer into a failure.
func (s *Snapshot) requireWhole() {
	if s.partial {
		panic("a snapshot of some entities was asked about all")
	}
}

// Deleted lists the ids of the entities that have facts and are not shown. The caller must not change the slice.
func (s *Snapshot) Deleted() []fact.ID {
	type key struct{}
	return ProfileMemo(s, key{}, func() (ids []fact.ID) {
		for _, r := range s.rows.All() {
			if !r.Shown() && !r.IsAbsent() && r.Text(row.AliasOf) == "" {
				ids = append(ids, r.ID)
			}
		}
		return ids
	})
}

// ChangedSince yields each id's row before and now, where they differ. The one before is nil for a new id.
// The other snapshot is an earlier one of the same Loader, or nil.
func (s *Snapshot) ChangedSince(earlier *Snapshot) iter.Seq2[*row.Row, *row.Row] {
	if earlier == nil {
		earlier = &Snapshot{}
	}
	return func(yield func(before, now *row.Row) bool) {
		for slot := range s.rows.Differences(&earlier.rows) {
			if !yield(earlier.rows.At(slot), s.rows.At(slot)) {
				return
			}
		}
	}
}

// Memo computes a value once per snapshot. Keys must come from a small, fixed set, and each have one type of value.
func Memo[K comparable, V any](s *Snapshot, key K, compute func() V) V {
	return memoIn(&s.memo, key, compute)
}

// ProfileMemo is Memo for a value that depends on no window and not on the moment. It lasts until a profile or score changes.
func ProfileMemo[K comparable, V any](s *Snapshot, key K, compute func() V) V {
	return memoIn(s.profileMemo, key, compute)
}

func memoIn[K comparable, V any](memo *sync.Map, key K, compute func() V) V {
	once, found := memo.Load(key)
	if !found {
		once, _ = memo.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}
