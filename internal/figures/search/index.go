// Package search ranks entities for a text. docs/method/search.md has the method.
//
// An Index is carried from each snapshot to the next, and reads again only the entities whose text has changed.
// Its answers depend on the entities alone and not on how it came by them, so that any process can go on from a cursor.
package search

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/domain/task"
	"assay/internal/platform/chunked"
	"assay/internal/platform/cores"
)

// Index finds the entities of one snapshot. It never changes, and is safe for concurrent use.
type Index struct {
	rows   chunked.List[*row.Row] // the snapshot's, by slot
	docs   chunked.List[doc]      // likewise
	blocks []block
	shown  int
}

// doc is what ranking reads of every match, kept together so that it need not touch the row.
type doc struct {
	prior       float32
	publisher   uint32
	placeholder bool
	kind        uint8
}

func kindNumber(kind fact.Kind) uint8 { return uint8(slices.Index(fact.Kinds, kind) + 1) }

// Updated indexes the shown entities among some rows, and reuses what they have in common with its own. x may be nil.
func (x *Index) Updated(rows *chunked.List[*row.Row]) *Index {
	if x == nil {
		x = &Index{}
	}
	next := &Index{rows: *rows, shown: x.shown, blocks: make([]block, (rows.Len()+blockSlots-1)/blockSlots)}
	copy(next.blocks, x.blocks)
	docs := x.docs.Edit()
	reworded := make([][]int, len(next.blocks))
	for slot := range rows.Differences(&x.rows) {
		before, now := ifShown(x.rows.At(slot)), ifShown(rows.At(slot))
		d, sameText := docOf(before, now, x.docs.At(slot))
		if d != docs.At(slot) {
			docs.Set(slot, d)
		}
		if before != nil {
			next.shown--
		}
		if now != nil {
			next.shown++
		}
		if b := slot / blockSlots; !sameText && b < len(reworded) {
			reworded[b] = append(reworded[b], slot)
		}
	}
	next.docs = docs.List
	cores.Share(len(next.blocks), 1, func(from, until int) {
		for b := from; b < until; b++ {
			next.blocks[b] = next.blocks[b].updated(b*blockSlots, reworded[b], &x.rows, rows)
		}
	})
	return next
}

func ifShown(r *row.Row) *row.Row {
	if r == nil || !r.Shown() {
		return nil
	}
	return r
}

// docOf takes a slot's shown row before and now, either of which may be nil, and its doc before.
func docOf(before, now *row.Row, d doc) (_ doc, sameText bool) {
	if now == nil {
		return doc{}, before == nil
	}
	if sameText = before != nil && before.SameProfile(now); !sameText {
		e := now.Entity()
		sameText = before != nil && haveSameText(before.Entity(), e)
		d = doc{kind: kindNumber(e.Kind), placeholder: isPlaceholder(e), publisher: crc32.ChecksumIEEE([]byte(cmp.Or(e.Provider, string(e.ID))))}
	}
	d.prior = priorOf(now, d.placeholder)
	return d, sameText
}

// haveSameText compares all that a segment reads of an entity.
func haveSameText(a, b *entity.Entity) bool {
	sameTask := func(a, b task.Match) bool { return a.Task == b.Task && a.Action == b.Action }
	return a.ID == b.ID && a.Name == b.Name && a.Description == b.Description && a.UnshownText == b.UnshownText &&
		a.Provider == b.Provider && slices.Equal(a.Tags, b.Tags) && slices.Equal(a.Aliases, b.Aliases) &&
		slices.Equal(a.ToolSummaries(), b.ToolSummaries()) && slices.EqualFunc(a.Known().Matches, b.Known().Matches, sameTask)
}

// frequency is how many of the entities have a term.
func (x *Index) frequency(text string) (n int) {
	term := hashOf(text)
	for i := range x.blocks {
		b := &x.blocks[i]
		n += len(b.base.of(term).entities) + len(b.recent.of(term).entities) - len(b.outdated.of(term).entities)
	}
	return n
}

// rarity is BM25's inverse document frequency.
func (x *Index) rarity(frequency int) float32 {
	return float32(math.Log1p((float64(x.shown-frequency) + 0.5) / (float64(frequency) + 0.5)))
}
