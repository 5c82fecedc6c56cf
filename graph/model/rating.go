package model

import (
	"time"

	"assay/internal/domain/benchmark"
	"assay/scoring"
)

func (e *Entity) Rating(category *benchmark.Category) *scoring.Rating {
	if category == nil {
		return e.RatingIn(benchmark.Overall)
	}
	return e.RatingIn(*category)
}

// CategoryRating is one of an entity's ratings, ranked within its snapshot.
type CategoryRating struct {
	Category *benchmark.Category
	Rating   *scoring.Rating
	Rank     *int
	OutOf    int
}

func (e *Entity) Ratings() []CategoryRating {
	ratings := []CategoryRating{}
	for _, category := range benchmark.Rated {
		if rating := e.RatingIn(category); rating != nil {
			rank, outOf := e.Snapshot.RatingRank(e.Entity, category)
			ratings = append(ratings, CategoryRating{Category: category.OrNil(), Rating: rating, Rank: rank, OutOf: outOf})
		}
	}
	return ratings
}

// Leaderboard is one page of it.
type Leaderboard struct {
	Nodes []LeaderboardPlace
	AsOf  time.Time
	Hint  *string
	Page
}

func (l *Leaderboard) TotalCount() int { return l.Total }

// LeaderboardPlace is an entity with its place among those that fit a filter.
type LeaderboardPlace struct {
	Rank            int
	Entity          *Entity
	Rating          *scoring.Rating
	OnPriceFrontier *bool
}
