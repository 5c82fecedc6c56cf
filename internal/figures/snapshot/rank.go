package snapshot

import (
	"sort"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

var (
	rankNow = ranking("rank", func(e *entity.Entity) entity.PastScore {
		return entity.PastScore{Value: e.Scorecard.Value, Active: e.Status == fact.Active}
	})
	rankBefore = [len(entity.Periods)]Order{
		entity.Day:  ranking("rank a day before", func(e *entity.Entity) entity.PastScore { return e.Scorecard.Before[entity.Day] }),
		entity.Week: ranking("rank a week before", func(e *entity.Entity) entity.PastScore { return e.Scorecard.Before[entity.Week] }),
	}
)

// ranking is the order of scoring.Rank. An entity that has been deleted since keeps the place that it had.
func ranking(name string, score func(*entity.Entity) entity.PastScore) Order {
	order := Highest(func(e *entity.Entity) *float64 {
		if e.Scorecard == nil || !score(e).Active {
			return nil
		}
		return score(e).Value
	})
	order.Name, order.withDeleted = name, true
	return order
}

func (s *Snapshot) rankIn(order Order, e *entity.Entity) *int {
	key, ranked := order.keyOf(e)
	if !ranked {
		return nil
	}
	return new(1 + sort.SearchFloat64s(s.kept(e.Kind, order).keys, key))
}

// Rank is the place of one of the snapshot's entities within its kind, or nil if it is unrated or not active.
// Equal scores share it.
func (s *Snapshot) Rank(e *entity.Entity) *int { return s.rankIn(rankNow, e) }

// RankChange is how many places the entity rose over the period, or nil if it lacks either rank.
func (s *Snapshot) RankChange(e *entity.Entity, period entity.Period) *int {
	now := s.Rank(e)
	before := s.rankIn(rankBefore[period], e)
	if now == nil || before == nil {
		return nil
	}
	return new(*before - *now)
}

// ByRating is the order of a leaderboard. Only an active entity with a rating has its key.
func ByRating(category benchmark.Category) Order {
	order := Highest(func(e *entity.Entity) *float64 {
		if rating := e.RatingIn(category); rating != nil && e.Status == fact.Active {
			return &rating.Value
		}
		return nil
	})
	order.Name = "rating " + string(category)
	return order
}

// Rated gives the entities of a selection that are on a category's leaderboard, best first.
func (s *Snapshot) Rated(q Selection, category benchmark.Category) []*entity.Entity {
	all := s.kept(q.Kind, ByRating(category)).entities
	return appendMatching(nil, all, q.admits, len(all))
}

// RatingRank is an entity's place on its kind's whole leaderboard, or nil if it is not on it, and how many are.
func (s *Snapshot) RatingRank(e *entity.Entity, category benchmark.Category) (rank *int, of int) {
	order := ByRating(category)
	return s.rankIn(order, e), len(s.kept(e.Kind, order).keys)
}
