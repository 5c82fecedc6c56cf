package scoring

import (
	"maps"
	"math"
	"slices"
	"sort"
	"time"
)

const (
	// MinBenchmarks is how many an entity needs for its overall rating, and MinInCategory for a category's.
	MinBenchmarks, MinInCategory = 3, 2
	// MaxGroup is the most entities that are rated against each other. Time and memory grow with the square of it.
	MaxGroup = 10_000

	ridge = 0.3   // keeps the strength of an entity that wins every game finite
	z90   = 1.645 // standard errors to each end of a 90% interval
)

// Board is each entrant's result on one benchmark, by id. Higher is better.
type Board map[string]float64

// Rating is the percentile to be expected if all the rated entities of a group had sat the same test, with its 90% interval.
type Rating struct {
	Value      float64 `json:"value"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	Benchmarks int     `json:"benchmarks"` // those with another entrant
	GroupSize  int     `json:"groupSize"`  // the rated entities that games join it to, itself included

	// Rate leaves these to its caller, who knows where the results came from.
	At         time.Time `json:"at"`         // of the newest result that counts
	OwnResults uint64    `json:"ownResults"` // a hash, which no other entity's results change
}

// Rate fits a Bradley-Terry model to the games that each board's entrants play with each other. It rates the entities
// with at least so many benchmarks. The same boards in the same order give the same bits.
func Rate(boards []Board, minBenchmarks int) map[string]Rating {
	ratings := map[string]Rating{}
	for _, g := range groupsOf(boards) {
		var rated []int
		for i, count := range g.entered {
			if count >= minBenchmarks {
				rated = append(rated, i)
			}
		}
		if len(rated) >= 2 && len(g.ids) <= MaxGroup {
			g.rate(rated, ratings)
		}
	}
	return ratings
}

// group is the entities that are joined by games. They are known by their index in ids.
type group struct {
	ids     []string
	entered []int // how many boards each is on
	boards  [][]entry
}

// entry is one result, as the points that it won from the other entrants.
type entry struct {
	entity int
	points float64
}

func groupsOf(boards []Board) []*group {
	boards = slices.DeleteFunc(slices.Clone(boards), func(b Board) bool { return len(b) < 2 })
	boardsOf := map[string][]int{}
	for b, board := range boards {
		for id := range board {
			boardsOf[id] = append(boardsOf[id], b)
		}
	}
	var groups []*group
	reached := make([]bool, len(boards))
	index := make(map[string]int, len(boardsOf))
	for first := range boards {
		if reached[first] {
			continue
		}
		g := &group{}
		reached[first] = true
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			board := boards[queue[0]]
			for _, id := range slices.Sorted(maps.Keys(board)) {
				if _, met := index[id]; met {
					continue
				}
				index[id] = len(g.ids)
				g.ids = append(g.ids, id)
				g.entered = append(g.entered, len(boardsOf[id]))
				for _, b := range boardsOf[id] {
					if !reached[b] {
						reached[b] = true
						queue = append(queue, b)
					}
				}
			}
			g.boards = append(g.boards, entriesOf(board, index))
		}
		groups = append(groups, g)
	}
	return groups
}

// entriesOf lists a board's entries by rising index.
func entriesOf(board Board, index map[string]int) []entry {
	rising := slices.Sorted(maps.Values(board))
	entries := make([]entry, 0, len(board))
	for id, result := range board {
		lower := sort.SearchFloat64s(rising, result)
		notHigher := sort.Search(len(rising), func(i int) bool { return rising[i] > result })
		entries = append(entries, entry{index[id], float64(lower+notHigher-1) / 2})
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.entity - b.entity })
	return entries
}

func (g *group) rate(rated []int, ratings map[string]Rating) {
	odds := oddsOf(newTournament(g).fit())
	margins := g.margins(odds, rated)
	for _, i := range rated {
		percentileAt := func(shift float64) float64 {
			own, sum := odds[i]*math.Exp(shift), 0.0
			for _, j := range rated {
				if j != i {
					sum += 1 / (1 + odds[j]/own)
				}
			}
			return math.Round(1e8*sum/float64(len(rated)-1)) / 1e6
		}
		ratings[g.ids[i]] = Rating{
			Value: percentileAt(0), Low: percentileAt(-margins[i]), High: percentileAt(margins[i]),
			Benchmarks: g.entered[i], GroupSize: len(rated),
		}
	}
}

// margins gives half the width of each rated entity's interval of strength. One result makes many games, which are not
// independent, so the spread is taken from how far whole results miss their expected points.
func (g *group) margins(odds []float64, rated []int) []float64 {
	type sums struct{ u2, h, h2, h3 float64 } // over an entity's results: of the miss squared, and of the variance's powers
	all := make([]sums, len(odds))
	for _, board := range g.boards {
		expected, variance := expectations(board, odds)
		for k, e := range board {
			u, h, s := e.points-expected[k], variance[k], &all[e.entity]
			*s = sums{s.u2 + u*u, s.h + h, s.h2 + h*h, s.h3 + h*h*h}
		}
	}
	var missed, expectedMiss float64
	for _, i := range rated {
		missed += all[i].u2
		expectedMiss += all[i].h2 - all[i].h3/(all[i].h+ridge)
	}
	spread := math.Sqrt(missed / expectedMiss)
	margins := make([]float64, len(odds))
	for _, i := range rated {
		margins[i] = z90 * spread * math.Sqrt(all[i].h2) / all[i].h
	}
	return margins
}

// expectations gives the mean and the variance of the points of each of a board's entries.
func expectations(board []entry, odds []float64) (mean, variance []float64) {
	entrants := make([]float64, len(board))
	mean = make([]float64, len(board))
	variance = make([]float64, len(board))
	for k, e := range board {
		own := odds[e.entity]
		entrants[k] = own
		var ownMean, ownVariance float64
		for l, other := range entrants[:k] {
			scale := 1 / (own + other)
			wins, loses := own*scale, other*scale
			ownMean += wins
			ownVariance += wins * loses
			mean[l] += loses
			variance[l] += wins * loses
		}
		mean[k] = ownMean
		variance[k] = ownVariance
	}
	return mean, variance
}
