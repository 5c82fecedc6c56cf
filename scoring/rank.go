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

// Rank orders the entrants of one kind in place, by score and then by id. An entrant's rank is its index plus 1.
func Rank(entrants []Entrant) {
	slices.SortFunc(entrants, func(a, b Entrant) int {
		if order := cmp.Compare(b.Score, a.Score); order != 0 {
			return order
		}
		return strings.Compare(a.ID, b.ID)
	})
}
