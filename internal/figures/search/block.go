package search

import (
	"cmp"
	"slices"

	"assay/internal/domain/row"
	"assay/internal/platform/chunked"
)

const (
	// blockSlots bounds what one changed text makes the index read again, and keeps a search's tallies in the processor's cache.
	blockSlots = 1 << 15
	// A block's base is built again once more of its entities than this have changed.
	mostChanged = 1000
)

// block indexes a run of slots. An entity's unit is its place in the run.
type block struct {
	base, recent segment
	// outdated has the texts that the base holds and that no longer count, so that their terms can be subtracted.
	outdated segment
	changed  []change // by unit
}

// change is a unit whose text is not the one in the base.
type change struct {
	unit   uint32
	inBase *row.Row // nil if the base has none
}

func (b *block) findChange(unit uint32) (int, bool) {
	return slices.BinarySearchFunc(b.changed, unit, func(c change, unit uint32) int { return cmp.Compare(c.unit, unit) })
}

// updated takes the block's first slot, and those whose text differs between two lists of rows.
func (b block) updated(first int, reworded []int, before, now *chunked.List[*row.Row]) block {
	if len(reworded) == 0 {
		return b
	}
	if len(b.changed)+len(reworded) > mostChanged {
		base := newBuilder()
		for slot := first; slot < min(first+blockSlots, now.Len()); slot++ {
			base.add(uint32(slot-first), now.At(slot))
		}
		return block{base: base.segment()}
	}
	b.changed = slices.Clone(b.changed)
	for _, slot := range reworded {
		if i, known := b.findChange(uint32(slot - first)); !known {
			b.changed = slices.Insert(b.changed, i, change{uint32(slot - first), before.At(slot)})
		}
	}
	recent, outdated := newBuilder(), newBuilder()
	for _, c := range b.changed {
		recent.add(c.unit, now.At(first+int(c.unit)))
		outdated.add(c.unit, c.inBase)
	}
	b.recent, b.outdated = recent.segment(), outdated.segment()
	return b
}

// segmentOf gives the segment that has a unit's present text.
func (b *block) segmentOf(unit uint32) *segment {
	if _, changed := b.findChange(unit); changed {
		return &b.recent
	}
	return &b.base
}
