package search

import (
	"cmp"
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

const (
	// The leading matches are put in order one by one. Those after them go by score alone.
	leading, leadingPerPublisher = 120, 30
	// A publisher's second result, or a second with the same description, counts for 0.85, a third for 0.85², and none for less than leastRepeat.
	repeatFactor, leastRepeat = 0.85, 0.4
	// For a sentence, each of the first results makes the words that it answers count for less in the next.
	variedResults, answeredFactor = 10, 0.5
)

// Results are the matches of one search.
type Results struct {
	query   *query
	matches []match
}

// Search finds the entities of a kind, or with "" of all kinds, that admits lets in. A nil admits lets in all.
func (x *Index) Search(text string, kind fact.Kind, admits func(*entity.Entity) bool) *Results {
	q := x.parse(text)
	return &Results{q, q.matches(kind, admits)}
}

// All lists the matches by id.
func (r *Results) All() []*entity.Entity { return r.entitiesOf(r.matches) }

func (r *Results) entitiesOf(matches []match) []*entity.Entity {
	entities := make([]*entity.Entity, len(matches))
	for i, m := range matches {
		entities[i] = r.query.entities[m.place]
	}
	return entities
}

func better(a, b match) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.place, b.place))
}

// First gives the best n matches in order. A longer list begins with a shorter one.
func (r *Results) First(n int) []*entity.Entity {
	ranked := r.inOrder(r.leaders(), n)
	if len(ranked) < min(n, len(r.matches)) {
		taken := make(map[int32]bool, len(ranked))
		for _, m := range ranked {
			taken[m.place] = true
		}
		rest := slices.DeleteFunc(slices.Clone(r.matches), func(m match) bool { return taken[m.place] })
		slices.SortFunc(rest, better)
		ranked = append(ranked, rest[:min(len(rest), n-len(ranked))]...)
	}
	return r.entitiesOf(ranked)
}

// leaders are the best matches, with only so many of one publisher, whose thousand alike listings would leave no room for another's.
func (r *Results) leaders() []match {
	publisherOf := func(m match) uint32 { return r.query.docs[m.place].publisher }
	best := make([]match, 0, leading+1)
	places := map[uint32]int{}
	toBeat := map[uint32]float32{} // for the publishers that have had more than their places
	for _, m := range r.matches {
		if len(best) == leading && m.score <= best[leading-1].score {
			continue
		}
		publisher := publisherOf(m)
		if m.score <= toBeat[publisher] {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, m, better)
		best = slices.Insert(best, at, m)
		places[publisher]++
		last := len(best) - 1
		if places[publisher] > leadingPerPublisher {
			for publisherOf(best[last]) != publisher {
				last--
			}
			toBeat[publisher] = best[last].score
		} else if len(best) <= leading {
			continue
		}
		places[publisherOf(best[last])]--
		best = slices.Delete(best, last, last+1)
	}
	return best
}

// candidate is a leading match that has no rank yet.
type candidate struct {
	match
	repeat float32
	points []float32 // by concept; nil unless the text is a sentence
}

func (r *Results) inOrder(leaders []match, n int) []match {
	q := r.query
	left := make([]candidate, len(leaders))
	for i, m := range leaders {
		left[i] = candidate{match: m, repeat: 1}
		if q.sentence {
			left[i].points = q.breakdownOf(m.place).points
		}
	}
	var ranked []match
	for len(ranked) < n && len(left) > 0 {
		next := 0
		for i, c := range left {
			if c.score*c.repeat > left[next].score*left[next].repeat {
				next = i
			}
		}
		chosen := left[next]
		ranked, left = append(ranked, chosen.match), slices.Delete(left, next, next+1)
		for i := range left {
			if q.repeats(left[i].place, chosen.place) {
				left[i].repeat = max(leastRepeat, left[i].repeat*repeatFactor)
			}
			if len(ranked) < variedResults {
				left[i].discount(chosen, q.docs[left[i].place].prior)
			}
		}
	}
	return ranked
}

// repeats finds copies too: forks of one server are often listed by several publishers.
func (x *Index) repeats(a, b int32) bool {
	description := x.entities[a].Description
	return x.docs[a].publisher == x.docs[b].publisher || description != "" && description == x.entities[b].Description
}

// discount takes away some of the points that a result before has earned for the same words.
func (c *candidate) discount(before candidate, prior float32) {
	for i, earned := range before.points {
		shared := answeredFactor * min(earned, c.points[i])
		c.points[i] -= shared
		c.score -= shared * prior
	}
}
