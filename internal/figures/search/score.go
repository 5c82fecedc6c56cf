package search

import (
	"slices"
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

// tallies sum up the points of units.
type tallies struct {
	sums []float32
	best []float32 // within the concept being counted, and all 0 between two
}

func (t *tallies) reset(size int) {
	if cap(t.sums) < size {
		t.sums, t.best = make([]float32, size), make([]float32, size)
	}
	t.sums = t.sums[:size]
	clear(t.sums)
}

// add gives each unit the points of the best of a concept's terms. lists has the postings of each.
func (t *tallies) add(c concept, lists [][]posting) {
	sums, best := t.sums, t.best
	if len(lists) == 1 {
		for _, p := range lists[0] {
			sums[p.unit] += points(c.terms[0], p)
		}
		return
	}
	for i, list := range lists {
		for _, p := range list {
			best[p.unit] = max(best[p.unit], points(c.terms[i], p))
		}
	}
	for _, list := range lists {
		for _, p := range list {
			sums[p.unit] += best[p.unit]
			best[p.unit] = 0
		}
	}
}

// scratch is the room for one search.
type scratch struct {
	entities, tools        tallies
	entityLists, toolLists [][]posting
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func points(t weighted, p posting) float32 { return float32(t.weight * float32(p.impact)) }

// eachMatch scores the entities of some kinds that have a term of the query. It passes on those that reach *floor, which take may raise.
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
		room.entities.reset(max(b.base.units, b.recent.units))
		sums := room.entities.sums
		q.score(&b.base, room)
		for _, c := range b.changed {
			if int(c.unit) < len(sums) {
				sums[c.unit] = 0
			}
		}
		q.score(&b.recent, room)
		tooLow := *floor / greatestPrior
		for unit, sum := range sums {
			if sum <= tooLow {
				continue
			}
			if d := q.docs.At(first + unit); sum*d.prior >= *floor && wanted&(1<<d.kind) != 0 {
				take(match{int32(first + unit), sum * d.prior}, d)
				tooLow = *floor / greatestPrior
			}
		}
	}
}

func (q *query) score(s *segment, room *scratch) {
	room.tools.reset(len(s.toolOwner))
	for _, c := range q.concepts {
		entities, tools := room.entityLists[:0], room.toolLists[:0]
		for _, t := range c.terms {
			list := s.of(t.term)
			entities, tools = append(entities, list.entities), append(tools, list.tools)
		}
		room.entities.add(c, entities)
		room.tools.add(c, tools)
		room.entityLists, room.toolLists = entities, tools
	}
	// Each entity gets its best tool. All of them together would favour a server for having many.
	for first := 0; first < len(s.toolOwner); {
		owner, end := s.toolOwner[first], first+1
		for end < len(s.toolOwner) && s.toolOwner[end] == owner {
			end++
		}
		room.entities.sums[owner] += toolWeight * slices.Max(room.tools.sums[first:end])
		first = end
	}
}
