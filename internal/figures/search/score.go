package search

import (
	"sync"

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
	slot  int32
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

// eachMatch scores the entities of the filter's kinds that have a term of the query. It passes on those that reach *floor, which take may raise.
func (q *query) eachMatch(kinds []fact.Kind, floor *float32, take func(match, doc)) {
	room := scratches.Get().(*scratch)
	defer scratches.Put(room)
	var wanted uint32
	for _, kind := range kinds {
		wanted |= 1 << kindNumber(kind)
	}
	if wanted == 0 {
		wanted = ^wanted
	}
	for i := range q.blocks {
		b, first := &q.blocks[i], i*blockSlots
		room.entities = zeroed(room.entities, max(b.base.units, b.recent.units))
		q.score(&b.base, room)
		for _, c := range b.changed {
			if int(c.unit) < len(room.entities) {
				room.entities[c.unit] = tally{}
			}
		}
		q.score(&b.recent, room)
		for unit := range room.entities {
			sum := room.entities[unit].sum
			if sum*greatestPrior <= *floor {
				continue
			}
			if d := q.docs.At(first + unit); sum*d.prior >= *floor && wanted&(1<<d.kind) != 0 {
				take(match{int32(first + unit), sum * d.prior}, d)
			}
		}
	}
}

func (q *query) score(s *segment, room *scratch) {
	room.tools = zeroed(room.tools, len(s.toolOwner))
	entities, tools := room.entities, room.tools
	for i, c := range q.concepts {
		for _, t := range c.terms {
			list := s.of(t.term)
			for _, posting := range list.entities {
				entities[posting.unit].add(uint8(i+1), points(t, posting))
			}
			for _, posting := range list.tools {
				tools[posting.unit].add(uint8(i+1), points(t, posting))
			}
		}
	}
	// Each entity gets its best tool. All of them together would favour a server for having many.
	for first := 0; first < len(tools); {
		owner, end := s.toolOwner[first], first+1
		for end < len(tools) && s.toolOwner[end] == owner {
			end++
		}
		own := tools[first:end]
		entities[owner].sum += toolWeight * own[bestOf(own)].sum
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
