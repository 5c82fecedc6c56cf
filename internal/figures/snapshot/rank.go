package snapshot

import (
	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
)

// rankBy is the place of a value among a kind's, as scoring.Rank has it. An entity that has been deleted since keeps the place that it had.
func (s *Snapshot) rankBy(figure row.Figure, kind fact.Kind, value *float64, active bool) *int {
	if value == nil || !active {
		return nil
	}
	return new(1 + s.kept(orderName{kind, row.Highest(figure)}).below(keyOf(-*value)))
}

// Rank is the place of one of the snapshot's scored entities within its kind, or nil if it is unrated or not active.
// Equal scores share it.
func (s *Snapshot) Rank(e *entity.Entity) *int {
	return s.rankBy(row.RankedScore, e.Kind, e.Scorecard.Value, e.Status == fact.Active)
}

// RankChange is how many places the entity rose over the period, or nil if it lacks either rank.
func (s *Snapshot) RankChange(e *entity.Entity, period entity.Period) *int {
	then := e.Scorecard.Before[period]
	now, before := s.Rank(e), s.rankBy(row.RankedScoreBefore(period), e.Kind, then.Value, then.Active)
	if now == nil || before == nil {
		return nil
	}
	return new(*before - *now)
}

// Rated gives the entities of a kind that a filter picks and that are on a category's leaderboard, best first.
func (s *Snapshot) Rated(kind fact.Kind, f row.Filter, category benchmark.Category) (rated []*row.Row) {
	for slot := range s.kept(orderName{kind, row.Highest(row.Rating(category))}).slots(false) {
		if r := s.rows.At(slot); f.Admits(r) {
			rated = append(rated, r)
		}
	}
	return rated
}

// RatingRank is a rated entity's place on its kind's whole leaderboard, or nil if it is not on it, and how many are.
func (s *Snapshot) RatingRank(e *entity.Entity, category benchmark.Category) (rank *int, of int) {
	figure := row.Rating(category)
	return s.rankBy(figure, e.Kind, &e.RatingIn(category).Value, e.Status == fact.Active), s.kept(orderName{e.Kind, row.Highest(figure)}).len()
}
