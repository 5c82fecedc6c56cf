package scoring

import (
	"cmp"
	"slices"
	"strings"
)

// Entrant is an entity that can be ranked: it has a score and is neither deprecated nor deleted.
type Entrant struct {
	ID    string
	Score float64
}

// Rank orders the entrants of one kind in place, by score and then by id.
func Rank(entrants []Entrant) {
	slices.SortFunc(entrants, func(a, b Entrant) int {
		if order := cmp.Compare(b.Score, a.Score); order != 0 {
			return order
		}
		return strings.Compare(a.ID, b.ID)
	})
}

// Ranks gives the rank of each item of a list that is ordered best first: 1 and the number with a higher value.
func Ranks[T any](ordered []T, value func(T) float64) []int {
	ranks := make([]int, len(ordered))
	for i, item := range ordered {
		ranks[i] = i + 1
		if i > 0 && value(item) == value(ordered[i-1]) {
			ranks[i] = ranks[i-1]
		}
	}
	return ranks
}
