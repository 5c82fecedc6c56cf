package entity

import (
	"time"

	"assay/internal/domain/benchmark"
	"assay/scoring"
)

// Period is a span over which a score's change is shown.
type Period int

// The periods, which index Scorecard.Before.
const (
	Day Period = iota
	Week
)

// Periods lists them all.
var Periods = [...]Period{Day, Week}

// Duration is the period's length.
func (p Period) Duration() time.Duration {
	if p == Week {
		return 7 * 24 * time.Hour
	}
	return 24 * time.Hour
}

// Scorecard is a score together with what it was a day and a week before.
type Scorecard struct {
	scoring.Score
	Before     [len(Periods)]PastScore
	Categories map[benchmark.Category]*scoring.Rating // nil with none
}

// RatingIn is the entity's rating in a category or overall, or nil if it has none.
func (e *Entity) RatingIn(category benchmark.Category) *scoring.Rating {
	switch {
	case e.Scorecard == nil:
		return nil
	case category == benchmark.Overall:
		return e.Scorecard.Rating
	}
	return e.Scorecard.Categories[category]
}

// SetRating is for a scorecard that is still being made.
func (s *Scorecard) SetRating(category benchmark.Category, rating *scoring.Rating) {
	switch {
	case category == benchmark.Overall:
		s.Rating = rating
	case rating == nil:
	case s.Categories == nil:
		s.Categories = map[benchmark.Category]*scoring.Rating{category: rating}
	default:
		s.Categories[category] = rating
	}
}

// PastScore is enough of an earlier score to rank it again.
type PastScore struct {
	Value  *float64
	Active bool
}

// Change is the score now less the score a period before, or nil if either is unknown.
func (s *Scorecard) Change(p Period) *float64 {
	if s.Value == nil || s.Before[p].Value == nil {
		return nil
	}
	return new(*s.Value - *s.Before[p].Value)
}
