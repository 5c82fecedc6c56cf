// Package search ranks entities for a text. docs/method/search.md has the method.
//
// An Index is carried from each snapshot to the next, and reads again only the entities whose text has changed.
// Its answers depend on the entities alone and not on how it came by them, so that any process can go on from a cursor.
package search

import (
	"hash/crc32"
	"math"
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/task"
)

// The base is built again when more entities than this, and more than a twentieth of them, have changed since.
const (
	leastChanged = 1000
	changedShare = 20
)

const nowhere = -1

// Index finds the entities of one snapshot. It never changes, and is safe for concurrent use.
type Index struct {
	entities []*entity.Entity // the snapshot's, by id. An entity's place is its number here
	docs     []doc            // for each place
	shown    int

	base, recent part
	// outdated has the texts that the base holds and that no longer count, so that their terms can be subtracted.
	outdated      *segment
	outdatedTexts []*entity.Entity
}

// part is a segment with the present place of each of its entities, or nowhere.
type part struct {
	*segment
	places []int32
}

// doc is what ranking reads of every match, kept together so that it need not touch the entity.
type doc struct {
	unit        int32 // in its segment; nowhere for an entity that is not shown
	prior       float32
	publisher   uint32
	inBase      bool
	placeholder bool
	kind        uint8
}

func kindNumber(kind fact.Kind) uint8 { return uint8(slices.Index(fact.Kinds, kind) + 1) }

// New indexes the shown entities among some that are sorted by id. The caller must not change the slice.
func New(entities []*entity.Entity) *Index {
	x := &Index{entities: entities, docs: make([]doc, len(entities)), outdated: newSegment(nil), recent: part{segment: newSegment(nil)}}
	for place, e := range entities {
		x.docs[place] = newDoc(e)
		if e.Shown() {
			x.docs[place].unit, x.docs[place].inBase = int32(len(x.base.places)), true
			x.base.places = append(x.base.places, int32(place))
		}
	}
	x.shown = len(x.base.places)
	x.base.segment = x.segmentOf(x.base.places)
	return x
}

func newDoc(e *entity.Entity) doc {
	d := doc{unit: nowhere, kind: kindNumber(e.Kind), placeholder: isPlaceholder(e)}
	publisher := e.Provider
	if publisher == "" {
		publisher = string(e.ID)
	}
	d.prior, d.publisher = priorOf(e, d.placeholder), crc32.ChecksumIEEE([]byte(publisher))
	return d
}

func (x *Index) segmentOf(places []int32) *segment {
	entities := make([]*entity.Entity, len(places))
	for unit, place := range places {
		entities[unit] = x.entities[place]
	}
	return newSegment(entities)
}

// Updated gives what New would for other entities, and reuses what they have in common with its own. x may be nil.
func (x *Index) Updated(entities []*entity.Entity) *Index {
	if x == nil {
		return New(entities)
	}
	next := &Index{
		entities: entities, docs: make([]doc, len(entities)), outdated: x.outdated, outdatedTexts: slices.Clip(x.outdatedTexts),
		base: part{x.base.segment, slices.Repeat([]int32{nowhere}, len(x.base.places))}, recent: part{segment: x.recent.segment},
	}
	unread := next.takeDocs(x)
	if len(next.recent.places)+len(next.outdatedTexts) > max(leastChanged, len(entities)/changedShare) {
		return New(entities)
	}
	if unread || len(next.recent.places) != len(x.recent.places) {
		next.recent.segment = next.segmentOf(next.recent.places)
	}
	if len(next.outdatedTexts) != len(x.outdatedTexts) {
		next.outdated = newSegment(next.outdatedTexts)
	}
	return next
}

// takeDocs walks both lists of entities in step. It tells whether there is a text that the old index has not read.
func (x *Index) takeDocs(old *Index) (unread bool) {
	from := 0
	drop := func() {
		if old.docs[from].inBase {
			x.outdatedTexts = append(x.outdatedTexts, old.entities[from])
		}
		from++
	}
	for place, e := range x.entities {
		for from < len(old.entities) && old.entities[from] != e && old.entities[from].ID < e.ID {
			drop()
		}
		d := &x.docs[place]
		switch {
		case from < len(old.entities) && old.entities[from] == e:
			*d = old.docs[from]
			from++
		case from < len(old.entities) && sameText(old.entities[from], e):
			*d = old.docs[from]
			d.prior = priorOf(e, d.placeholder)
			from++
		default:
			*d = newDoc(e)
			if e.Shown() {
				d.unit, unread = 0, true
			}
		}
		x.place(d, int32(place))
	}
	for from < len(old.entities) {
		drop()
	}
	return unread
}

func (x *Index) place(d *doc, place int32) {
	switch {
	case d.unit == nowhere:
		return
	case d.inBase:
		x.base.places[d.unit] = place
	default:
		d.unit = int32(len(x.recent.places))
		x.recent.places = append(x.recent.places, place)
	}
	x.shown++
}

// sameText compares all that a segment reads of an entity.
func sameText(a, b *entity.Entity) bool {
	sameTask := func(a, b task.Match) bool { return a.Task == b.Task && a.Action == b.Action }
	return a.ID == b.ID && a.Shown() == b.Shown() && a.Name == b.Name && a.Description == b.Description && a.UnshownText == b.UnshownText &&
		a.Provider == b.Provider && slices.Equal(a.Tags, b.Tags) && slices.Equal(a.Aliases, b.Aliases) &&
		slices.Equal(a.ToolSummaries(), b.ToolSummaries()) && slices.EqualFunc(a.Known().Matches, b.Known().Matches, sameTask)
}

func (x *Index) parts() [2]part { return [2]part{x.base, x.recent} }

// frequency is how many of the entities have a term.
func (x *Index) frequency(term string) int {
	return len(x.base.of(term).entities) + len(x.recent.of(term).entities) - len(x.outdated.of(term).entities)
}

// rarity is BM25's inverse document frequency.
func (x *Index) rarity(frequency int) float32 {
	return float32(math.Log1p((float64(x.shown-frequency) + 0.5) / (float64(frequency) + 0.5)))
}
