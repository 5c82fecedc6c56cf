package search

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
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
	filter  row.Filter
	leaders []match
	matches func() []match    // all of them, in no order
	slots   map[fact.ID]int32 // of the last Page
}

// Search finds the entities that a filter picks.
func (x *Index) Search(text string, filter row.Filter) *Results {
	r := &Results{query: x.parse(text), filter: filter}
	leaders, whole := r.findLeaders()
	if len(leaders) == 0 {
		r.matches = func() []match { return nil }
		return r
	}
	least := leaders[0].score * leastShare
	r.leaders = slices.DeleteFunc(leaders, func(m match) bool { return m.score < least })
	r.matches = sync.OnceValue(func() (all []match) {
		if whole {
			return r.leaders
		}
		r.query.eachMatch(filter.Kinds, &least, func(m match, _ doc) {
			if r.admits(m) {
				all = append(all, m)
			}
		})
		return all
	})
	return r
}

func (r *Results) admits(m match) bool {
	return r.filter.OnlyKinds() || r.filter.Admits(r.query.rowOf(m))
}

func (x *Index) rowOf(m match) *row.Row { return x.rows.At(int(m.slot)) }

// Count is the number of matches.
func (r *Results) Count() int { return len(r.matches()) }

// All yields the matches in no order.
func (r *Results) All() iter.Seq[*row.Row] {
	return func(yield func(*row.Row) bool) {
		for _, m := range r.matches() {
			if !yield(r.query.rowOf(m)) {
				return
			}
		}
	}
}

func (x *Index) better(a, b match) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return row.ByID(x.rowOf(a), x.rowOf(b))
}

// Page gives a stretch of the matches in order, and how many there are up to that stretch's end and one beyond.
func (r *Results) Page(offset, size int) (page []*entity.Entity, seen int) {
	n := offset + size + 1
	ranked := r.inOrder(r.leaders, n)
	if len(ranked) < n {
		taken := make(map[int32]bool, len(ranked))
		for _, m := range ranked {
			taken[m.slot] = true
		}
		rest := slices.DeleteFunc(slices.Clone(r.matches()), func(m match) bool { return taken[m.slot] })
		slices.SortFunc(rest, r.query.better)
		ranked = append(ranked, rest[:min(len(rest), n-len(ranked))]...)
	}
	r.slots = map[fact.ID]int32{}
	for _, m := range ranked[min(offset, len(ranked)):min(offset+size, len(ranked))] {
		e := r.query.rowOf(m).Entity()
		page, r.slots[e.ID] = append(page, e), m.slot
	}
	return page, len(ranked)
}

// findLeaders gives the best matches, with only so many of one publisher, whose thousand alike listings would leave no room for another's.
// It tells whether there is no other.
func (r *Results) findLeaders() (best []match, whole bool) {
	q := r.query
	publisherOf := func(m match) uint32 { return q.docs.At(int(m.slot)).publisher }
	best, whole = make([]match, 0, leading+1), true
	places := map[uint32]int{}
	toBeat := map[uint32]float32{} // for the publishers that have had more than their places
	var floor float32
	q.eachMatch(r.filter.Kinds, &floor, func(m match, d doc) {
		if len(best) == leading && q.better(m, best[leading-1]) > 0 || m.score < toBeat[d.publisher] || !r.admits(m) {
			return
		}
		at, _ := slices.BinarySearchFunc(best, m, q.better)
		best = slices.Insert(best, at, m)
		places[d.publisher]++
		last := len(best) - 1
		if places[d.publisher] > leadingPerPublisher {
			for publisherOf(best[last]) != d.publisher {
				last--
			}
			toBeat[d.publisher] = best[last].score
		} else if len(best) <= leading {
			return
		}
		places[publisherOf(best[last])]--
		best, whole = slices.Delete(best, last, last+1), false
		if len(best) == leading {
			floor = best[leading-1].score
		}
	})
	return best, whole && len(best) < leading
}

// candidate is a leading match that has no rank yet.
type candidate struct {
	match
	doc
	description string
	repeat      float32
	points      []float32 // by concept; nil unless the text is a sentence
}

func (r *Results) inOrder(leaders []match, n int) []match {
	q := r.query
	left := make([]candidate, len(leaders))
	for i, m := range leaders {
		left[i] = candidate{match: m, doc: q.docs.At(int(m.slot)), description: q.rowOf(m).Text(row.Description), repeat: 1}
		if q.sentence {
			left[i].points = q.breakdownOf(m.slot).points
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
			if left[i].repeats(&chosen) {
				left[i].repeat = max(leastRepeat, left[i].repeat*repeatFactor)
			}
			if len(ranked) < variedResults {
				left[i].discount(&chosen)
			}
		}
	}
	return ranked
}

// repeats finds copies too: forks of one server are often listed by several publishers.
func (c *candidate) repeats(before *candidate) bool {
	return c.publisher == before.publisher || c.description != "" && c.description == before.description
}

// discount takes away some of the points that a result before has earned for the same words.
func (c *candidate) discount(before *candidate) {
	for i, earned := range before.points {
		shared := answeredFactor * min(earned, c.points[i])
		c.points[i] -= shared
		c.score -= shared * c.prior
	}
}
