package market

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// Direction picks the moves that count.
type Direction string

// The directions, spelled as the API spells them.
const (
	Up     Direction = "UP"
	Down   Direction = "DOWN"
	Either Direction = "EITHER"
)

// Mover is an entity whose score changed, with the signal that did most of it.
type Mover struct {
	Entity *entity.Entity
	Before float64
	Change float64
	Driver scoring.Driver
	// Measured is the change if the signals that were not read at both ends had stayed as they were.
	Measured float64
}

// MoverQuery asks for the largest moves over a period. An empty Kind is both scored kinds.
type MoverQuery struct {
	Kind      fact.Kind
	Period    entity.Period
	Direction Direction
	Limit     int
}

// Movers lists them, the largest first. An entity that had no score before has not moved.
func (m Market) Movers(ctx context.Context, s *snapshot.Snapshot, q MoverQuery) ([]Mover, error) {
	type move struct {
		row  *row.Row
		size float64
	}
	var moves []move
	for r := range s.Select(Ranked(q.Kind)) {
		if change, _ := r.Figure(row.ScoreChange(q.Period)); change > 0 && q.Direction != Down || change < 0 && q.Direction != Up {
			moves = append(moves, move{r, math.Abs(change)})
		}
	}
	slices.SortFunc(moves, func(a, b move) int { return cmp.Or(cmp.Compare(b.size, a.size), row.ByID(a.row, b.row)) })
	var movers []Mover
	for _, move := range moves[:min(len(moves), q.Limit)] {
		movers = append(movers, moverOf(move.row, q.Period))
	}
	then := s.At.Add(-q.Period.Duration())
	scorer, err := m.Deriver.Scorer(ctx, idsOf(movers), s.At, []time.Time{then})
	for i := 0; i < len(movers) && err == nil; i++ {
		movers[i].explain(scorer.Score(movers[i].Entity.ID, then), movers[i].Entity.Scorecard.Score)
	}
	return movers, err
}

// EachMover hands over every entity whose score changed over a period, in no order. The snapshot may be Brief.
func (m Market) EachMover(ctx context.Context, s *snapshot.Snapshot, period entity.Period, take func(Mover)) error {
	moved := slices.DeleteFunc(slices.Collect(s.Select(Ranked(""))), func(r *row.Row) bool { return r.Count(row.ScoreChange(period)) == 0 })
	for batch := range slices.Chunk(row.InDiskOrder(moved), entitiesPerQuery) {
		movers := make([]Mover, len(batch))
		for i, r := range batch {
			movers[i] = moverOf(r, period)
		}
		then := s.At.Add(-period.Duration())
		scorer, err := m.Deriver.Scorer(ctx, idsOf(movers), s.At, []time.Time{then, s.At})
		if err != nil {
			return err
		}
		for _, mover := range movers {
			mover.explain(scorer.Score(mover.Entity.ID, then), scorer.Score(mover.Entity.ID, s.At))
			take(mover)
		}
	}
	return nil
}

func moverOf(r *row.Row, period entity.Period) Mover {
	e := r.Entity()
	return Mover{Entity: e, Before: *e.Scorecard.Before[period].Value, Change: *e.Scorecard.Change(period)}
}

func idsOf(movers []Mover) []fact.ID {
	ids := make([]fact.ID, len(movers))
	for i, mover := range movers {
		ids[i] = mover.Entity.ID
	}
	return ids
}

func (m *Mover) explain(before, after scoring.Score) {
	before.Value, after.Value = &m.Before, m.Entity.Scorecard.Value // even if its facts were retracted since the snapshot
	m.Driver = scoring.Drive(scoring.Kind(m.Entity.Kind), before, after)
	m.Measured = scoring.MeasuredChange(scoring.Kind(m.Entity.Kind), before, after)
}

// Sector is the rated, active entities of one kind that share a tag.
type Sector struct {
	Tag      string
	Members  []*row.Row // best first
	Mean     float64
	Compared int      // the members that also had a score a period before
	Change   *float64 // their mean change; nil with none
}

// Sectors lists those whose tag starts with the prefix, the largest first.
func Sectors(s *snapshot.Snapshot, kind fact.Kind, prefix string, period entity.Period) []Sector {
	score := func(r *row.Row) *float64 { return r.Value(row.Score) }
	var sectors []Sector
	for _, group := range row.GroupBy(s.Ordered(Ranked(kind), row.Highest(row.Score)), row.Tag) {
		if !strings.HasPrefix(group.Key, prefix) {
			continue
		}
		change := func(r *row.Row) *float64 { return r.Value(row.ScoreChange(period)) }
		compared := slices.DeleteFunc(slices.Clone(group.Members), func(r *row.Row) bool { return change(r) == nil })
		sectors = append(sectors, Sector{
			Tag: group.Key, Members: group.Members, Mean: *mean(group.Members, score), Compared: len(compared), Change: mean(compared, change),
		})
	}
	return sectors
}

// Reweighted is an entity's score under other weights.
type Reweighted struct {
	Row   *row.Row
	Value float64
}

// WhatIf ranks the active entities of a kind under weights from scoring.OwnWeights, leaving out those that they do not rate.
func WhatIf(s *snapshot.Snapshot, kind fact.Kind, weights []scoring.Weight) (ranked []Reweighted) {
	score := scoring.Score{Pillars: make([]scoring.PillarScore, len(weights))}
	for r := range s.Select(Ranked(kind)) {
		for i, weight := range weights {
			score.Pillars[i] = scoring.PillarScore{Pillar: weight.Pillar, Value: r.Value(row.Pillar(weight.Pillar))}
		}
		if value := score.Under(weights); value != nil {
			ranked = append(ranked, Reweighted{r, *value})
		}
	}
	slices.SortFunc(ranked, func(a, b Reweighted) int { return cmp.Or(cmp.Compare(b.Value, a.Value), row.ByID(a.Row, b.Row)) })
	return ranked
}
