package snapshot

import (
	"slices"
	"sync"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/row"
	"assay/internal/platform/chunked"
)

// Builder makes a snapshot from another, with which it shares all that is the same.
type Builder struct {
	from   *Snapshot
	rows   *chunked.Draft[*row.Row]
	unseen []bool // by slot: those that become absent unless they are added

	changed, reprofiled []int // slots, and those of them that changed in more than the window
	forgetProfiles      bool
}

// NewBuilder begins with no entity.
func NewBuilder() *Builder { return new(Snapshot).replace() }

// amend begins a snapshot with some of the entities replaced, added or gone.
func (s *Snapshot) amend() *Builder { return &Builder{from: s, rows: s.rows.Edit()} }

// replace begins a snapshot that has only what is added.
func (s *Snapshot) replace() *Builder {
	b := s.amend()
	b.unseen = slices.Repeat([]bool{true}, s.rows.Len())
	b.forgetProfiles = true // the rules may have changed
	return b
}

// Emit packs a batch of entities, as a derive.Deriver hands them over. No id may come twice. It never fails.
func (b *Builder) Emit(entities []*entity.Entity) error {
	for _, e := range entities {
		b.add(row.Of(e))
	}
	return nil
}

func (b *Builder) add(rows ...*row.Row) *Builder {
	for _, r := range rows {
		slot, known := b.from.byHash.find(r.Hash)
		if !known {
			slot = b.rows.Len()
		} else if b.unseen != nil {
			b.unseen[slot] = false
		}
		b.set(slot, r)
	}
	return b
}

func (b *Builder) set(slot int, r *row.Row) {
	before := b.rows.At(slot)
	if r = r.Sharing(before); r == before {
		return
	}
	b.rows.Set(slot, r)
	b.changed = append(b.changed, slot)
	if before == nil || !before.SameProfile(r) {
		b.reprofiled = append(b.reprofiled, slot)
	}
}

// Snapshot ends the Builder's use. The new snapshot sorts each order when it is first asked for.
func (b *Builder) Snapshot(at time.Time, generation uint64) *Snapshot {
	for slot, unseen := range b.unseen {
		if unseen {
			b.set(slot, row.Absent(b.rows.At(slot).ID))
		}
	}
	next := &Snapshot{At: at, Generation: generation, rows: b.rows.List, own: len(b.changed), profileMemo: b.from.profileMemo}
	if b.forgetProfiles || len(b.reprofiled) > 0 {
		next.profileMemo = new(sync.Map)
	}
	var added []item
	for slot := b.from.rows.Len(); slot < next.rows.Len(); slot++ {
		added = append(added, item{next.rows.At(slot).Hash, int32(slot)})
	}
	next.byHash = b.from.byHash.amended(nil, added, next.compare)
	if len(added) == 0 { // the orders by id are those of the slots, whatever is in them
		b.from.shareIDOrders(next)
	}
	return next
}

// successor is Snapshot, for one that becomes the current one. It is handed the orders that are in use.
func (b *Builder) successor(at time.Time, generation uint64) *Snapshot {
	next := b.Snapshot(at, generation)
	b.from.handOver(next, b.changed, b.reprofiled)
	return next
}
