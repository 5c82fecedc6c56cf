package model

import (
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/scoring"
)

// Score is an entity's scorecard, ranked within its snapshot.
type Score struct {
	*entity.Scorecard
	of *Entity
}

// Period is DAY or WEEK.
type Period string

// Span is the period as the scorecard knows it.
func (p Period) Span() entity.Period {
	if p == "WEEK" {
		return entity.Week
	}
	return entity.Day
}

func (e *Entity) Score() *Score {
	if e.Scorecard == nil {
		return nil
	}
	return &Score{Scorecard: e.Scorecard, of: e}
}

func (s *Score) Rank() *int                  { return s.of.Snapshot.Rank(s.of.Entity) }
func (s *Score) ComparableWithin() fact.Kind { return s.of.Kind }
func (s *Score) MethodVersion() string       { return scoring.MethodVersion }
func (s *Score) Change(over Period) *float64 { return s.Scorecard.Change(over.Span()) }
func (s *Score) RankChange(over Period) *int {
	return s.of.Snapshot.RankChange(s.of.Entity, over.Span())
}

func (s *Score) Pillar(pillar scoring.Pillar) *scoring.PillarScore {
	for i := range s.Pillars {
		if s.Pillars[i].Pillar == pillar {
			return &s.Pillars[i]
		}
	}
	return nil
}
