package search

import (
	"sync"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

const (
	// toolWeight is what an entity's best tool counts for. At 1, a word in one tool's name outranks a server that is all about it.
	toolWeight = 0.6
	// leastShare of the best match's score is needed to be a match at all.
	leastShare = 0.15
)

// match is an entity with its score, its prior included.
type match struct {
	place int32
	score float32
}

// tally sums up a unit's points.
type tally struct {
	sum     float32
	best    float32 // of the concept being counted
	concept uint8   // its number, from 1
}

func (t *tally) add(concept uint8, points float32) {
	switch {
	case t.concept != concept:
		t.sum += points
		t.concept, t.best = concept, points
	case points > t.best:
		t.sum += points - t.best
		t.best = points
	}
}

// scratch is the room for one search.
type scratch struct{ entities, tools []tally }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func zeroed(tallies []tally, size int) []tally {
	if cap(tallies) < size {
		return make([]tally, size, size+size/8)
	}
	clear(tallies[:size])
	return tallies[:size]
}

func points(t weighted, p posting) float32 { return float32(t.weight*float32(p.impact)) / impactScale }

// matches lists by place the entities of a kind, or of all kinds, that fit the query and are admitted.
func (q *query) matches(kind fact.Kind, admits func(*entity.Entity) bool) []match {
	room := scratches.Get().(*scratch)
	defer scratches.Put(room)
	room.entities = zeroed(room.entities, len(q.entities))
	for _, p := range q.parts() {
		q.scoreEntities(p, room.entities)
		room.tools = zeroed(room.tools, len(p.toolOwner))
		q.scoreTools(p, room.tools, room.entities)
	}
	var best float32
	wanted, scored := kindNumber(kind), 0
	for place := range room.entities {
		t, d := &room.entities[place], &q.docs[place]
		t.sum *= d.prior
		if wanted != 0 && d.kind != wanted {
			t.sum = 0
		}
		if t.sum > 0 {
			scored++
		}
		if t.sum > best && (admits == nil || admits(q.entities[place])) {
			best = t.sum
		}
	}
	found := make([]match, 0, scored)
	for place := 0; place < len(room.entities) && best > 0; place++ {
		if score := room.entities[place].sum; score >= best*leastShare && (admits == nil || admits(q.entities[place])) {
			found = append(found, match{int32(place), score})
		}
	}
	return found
}

func (q *query) scoreEntities(p part, tallies []tally) {
	for i, c := range q.concepts {
		for _, t := range c.terms {
			for _, posting := range p.of(t.term).entities {
				if place := p.places[posting.unit]; place != nowhere {
					tallies[place].add(uint8(i+1), points(t, posting))
				}
			}
		}
	}
}

// scoreTools adds each entity's best tool to it. All of them together would favour a server for having many.
func (q *query) scoreTools(p part, tools, entities []tally) {
	for i, c := range q.concepts {
		for _, t := range c.terms {
			for _, posting := range p.of(t.term).tools {
				tools[posting.unit].add(uint8(i+1), points(t, posting))
			}
		}
	}
	for first := 0; first < len(tools); {
		owner := p.toolOwner[first]
		end := int(p.firstTool[owner+1])
		if place := p.places[owner]; place != nowhere {
			own := tools[first:end]
			entities[place].sum += toolWeight * own[bestOf(own)].sum
		}
		first = end
	}
}

func bestOf(tallies []tally) (best int) {
	for i := range tallies {
		if tallies[i].sum > tallies[best].sum {
			best = i
		}
	}
	return best
}
