package market

import (
	"math"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// Place is an entity's place among those of a selection.
type Place struct {
	Entity *entity.Entity
	Rank   int
	// OnPriceFrontier tells that no other is both rated higher and no dearer. It is nil without a price.
	OnPriceFrontier *bool
}

// Leaderboard lists the active entities of a selection that have a rating in the category, best first.
func Leaderboard(s *snapshot.Snapshot, q snapshot.Selection, category benchmark.Category) []Place {
	entities := s.Rated(q, category)
	ranks := scoring.Ranks(entities, func(e *entity.Entity) float64 { return e.RatingIn(category).Value })
	places := make([]Place, len(entities))
	cheapest, cheapestHigher := math.Inf(1), math.Inf(1)
	for i, e := range entities {
		if ranks[i] == i+1 {
			cheapestHigher = cheapest
		}
		places[i] = Place{Entity: e, Rank: ranks[i]}
		if price := e.TokenPrice(); price != nil {
			places[i].OnPriceFrontier = new(*price < cheapestHigher)
			cheapest = min(cheapest, *price)
		}
	}
	return places
}
