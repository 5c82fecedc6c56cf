package market

import (
	"math"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// Place is an entity's place among those of a selection.
type Place struct {
	Row  *row.Row
	Rank int
	// OnPriceFrontier tells that no other is both rated higher and no dearer. It is nil without a price.
	OnPriceFrontier *bool
}

// Leaderboard lists the active entities of a kind that a filter picks and that have a rating in the category, best first.
func Leaderboard(s *snapshot.Snapshot, kind fact.Kind, filter row.Filter, category benchmark.Category) []Place {
	entities := s.Rated(kind, filter, category)
	ranks := scoring.Ranks(entities, func(r *row.Row) float64 { return *r.Value(row.Rating(category)) })
	places := make([]Place, len(entities))
	cheapest, cheapestHigher := math.Inf(1), math.Inf(1)
	for i, e := range entities {
		if ranks[i] == i+1 {
			cheapestHigher = cheapest
		}
		places[i] = Place{Row: e, Rank: ranks[i]}
		if price := e.Value(row.TokenPrice); price != nil {
			places[i].OnPriceFrontier = new(*price < cheapestHigher)
			cheapest = min(cheapest, *price)
		}
	}
	return places
}
