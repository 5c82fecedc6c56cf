package report

import (
	"context"
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/market"
	"assay/scoring"
)

// gaps is what was not measured in a week.
type gaps struct {
	observedDays map[fact.Kind]int   // the days with a check or a reading
	scoredKinds  map[fact.Kind]bool  // those that have entities
	expired      map[fact.ID]bool    // it had a score at the week's start, and has none at its end
	unmeasured   map[fact.ID]bool    // most of its score's move did not come from new measurements
	testedRules  map[string]bool     // the flag rules whose two signals were both read
	turnover     map[string][]string // by index, who came or left
	unrated      map[string]int      // by index, the members without a score
}

func (s *weekFigures) findGaps(ctx context.Context) error {
	s.gaps = gaps{
		scoredKinds: map[fact.Kind]bool{}, expired: map[fact.ID]bool{}, unmeasured: map[fact.ID]bool{},
		testedRules: map[string]bool{}, turnover: map[string][]string{}, unrated: map[string]int{},
	}
	for r := range s.after.scored.Select(row.Filter{}) {
		e := r.Entity()
		if e.Scorecard.Value == nil && e.Scorecard.Before[entity.Week].Value != nil {
			s.gaps.expired[e.ID] = true
		}
		s.gaps.scoredKinds[e.Kind] = true
	}
	read, err := s.market.Deriver.Store.Analytics.SignalsRead(ctx, s.week.span())
	if err != nil {
		return err
	}
	for _, rule := range scoring.FlagRules() {
		if slices.Contains(read, rule.Signal) && slices.Contains(read, rule.Witness) {
			s.gaps.testedRules[rule.Name] = true
		}
	}
	s.gaps.observedDays, err = s.market.Deriver.Store.Analytics.ObservedDays(ctx, s.week.span())
	return err
}

func (g *gaps) noteIndex(x market.Index) {
	g.turnover[x.ID] = slices.Concat(x.Chosen.Came, x.Chosen.Left)
	for _, e := range x.Members {
		g.unrated[x.ID] += oneIf(e.Scorecard.Value == nil)
	}
}

// opening tells whether the records begin in the week.
func (s *weekFigures) opening() bool { return s.before.entities == 0 }
