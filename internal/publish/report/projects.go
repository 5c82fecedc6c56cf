package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/market"
	"assay/internal/publish/rebalance"
	"assay/scoring"
)

var fullScore = new(100.0)

// openBounds turn the week's start ≤ t < end into from < t ≤ to.
func (s *weekFigures) openBounds() (from, to time.Time) {
	return s.week.Start.Add(-time.Millisecond), s.week.End().Add(-time.Millisecond)
}

func (s *weekFigures) addMovers(ctx context.Context) error {
	var moved []market.Mover // the largest so far
	err := s.market.EachMover(ctx, s.after.scored, entity.Week, func(m market.Mover) {
		if m.Measured/m.Change < 0.5 {
			s.gaps.unmeasured[m.Entity.ID] = true
			return
		}
		at, _ := slices.BinarySearchFunc(moved, m, func(a, b market.Mover) int {
			return cmp.Or(cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)), cmp.Compare(a.Entity.ID, b.Entity.ID))
		})
		moved = slices.Insert(moved, at, m)
		moved = moved[:min(len(moved), listed)]
	})
	for _, m := range moved {
		score := s.add(movers, string(m.Entity.ID), "score", m.Entity.Scorecard.Value, fullScore)
		score.Previous, score.Note = &m.Before, &m.Entity.Name
		driver := s.add(movers, string(m.Entity.ID), m.Driver.Signal, m.Driver.After, nil)
		driver.Previous, driver.Note = m.Driver.Before, &m.Driver.Explanation
	}
	return err
}

func (s *weekFigures) addAdmissions(ctx context.Context) error {
	from, to := s.openBounds()
	judgements, err := s.market.Deriver.Store.Catalog.Admissions(ctx, from, to)
	var admitted []*row.Row
	for _, j := range slices.Backward(judgements) {
		if e := s.after.scored.Row(j.Candidate); e != nil {
			admitted = append(admitted, e)
		}
	}
	shown := slices.Collect(s.after.scored.Select(row.Filter{}))
	for _, kind := range []fact.Kind{fact.Application, fact.FoundationModel} {
		s.add(admissions, string(kind), "admitted", countOfKind(admitted, kind), countOfKind(shown, kind))
	}
	for _, e := range row.Entities(admitted[:min(len(admitted), listed)]) {
		s.add(admissions, string(e.ID), "score", e.Scorecard.Value, fullScore).Note = &e.Name
	}
	return err
}

func countOfKind(entities []*row.Row, kind fact.Kind) *float64 {
	count := 0
	for _, e := range entities {
		count += oneIf(e.Kind() == kind)
	}
	return number(count)
}

func (s *weekFigures) addFlags(ctx context.Context) error {
	from, to := s.openBounds()
	shown := slices.Collect(s.after.scored.Select(row.Filter{}))
	episodes, err := s.market.Flags(ctx, shown, from, to)
	raised := map[string]int{}
	for _, ofEntity := range episodes {
		for _, episode := range ofEntity {
			raised[episode.Rule]++
			raised[total]++
		}
	}
	s.add(flags, total, "raised", countIf(len(s.gaps.testedRules) > 0, raised[total]), number(len(shown)))
	for _, rule := range scoring.FlagRules() {
		s.add(flags, rule.Name, "raised", countIf(s.gaps.testedRules[rule.Name], raised[rule.Name]), number(len(shown)))
	}
	flagged := slices.Sorted(maps.Keys(episodes))
	for _, id := range flagged[:min(len(flagged), listed)] {
		s.add(flags, string(id), "raised", number(len(episodes[id])), number(raised[total])).Note = &episodes[id][0].Reason
	}
	return err
}

// addIndexes revises Monday's rebalances first, so that they come from the same facts as the other figures.
func (s *weekFigures) addIndexes(ctx context.Context) error {
	monday := scoring.LastRebalance(s.week.End())
	log := rebalance.Log{Market: s.market}
	if _, err := log.Revise(ctx, monday, monday); err != nil {
		return err
	}
	all, err := log.Indexes(ctx, s.after.scored)
	slices.SortFunc(all, func(a, b market.Index) int { return strings.Compare(a.ID, b.ID) })
	for _, x := range all {
		r := x.Chosen
		if r == nil {
			continue
		}
		s.add(indexes, x.ID, "value", x.Value(), fullScore).Note = &r.Narrative
		s.add(indexes, x.ID, "came", number(len(r.Came)), number(len(r.Members)))
		s.add(indexes, x.ID, "left", number(len(r.Left)), number(len(r.Members)))
		s.gaps.noteIndex(x)
	}
	return err
}
