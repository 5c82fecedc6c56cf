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
	var movers []Mover
	for e := range s.All() {
		if !Ranked(e) || q.Kind != "" && e.Kind != q.Kind {
			continue
		}
		if change := e.Scorecard.Change(q.Period); change != nil && (*change > 0 && q.Direction != Down || *change < 0 && q.Direction != Up) {
			movers = append(movers, Mover{Entity: e, Before: *e.Scorecard.Before[q.Period].Value, Change: *change})
		}
	}
	slices.SortStableFunc(movers, func(a, b Mover) int { return cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)) })
	movers = movers[:min(len(movers), q.Limit)]
	ids := make([]fact.ID, len(movers))
	then := s.At.Add(-q.Period.Duration())
	for i, mover := range movers {
		ids[i] = mover.Entity.ID
	}
	scorer, err := m.Deriver.Scorer(ctx, ids, s.At, []time.Time{then})
	if err != nil {
		return nil, err
	}
	for i, mover := range movers {
		before := scorer.Score(mover.Entity.ID, then)
		before.Value = &mover.Before // even if its facts were retracted since the snapshot
		movers[i].Driver = scoring.Drive(scoring.Kind(mover.Entity.Kind), before, mover.Entity.Scorecard.Score)
		movers[i].Measured = scoring.MeasuredChange(scoring.Kind(mover.Entity.Kind), before, mover.Entity.Scorecard.Score)
	}
	return movers, nil
}

// Sector is the rated, active entities of one kind that share a tag.
type Sector struct {
	Tag      string
	Members  []*entity.Entity // best first
	Mean     float64
	Compared int      // the members that also had a score a period before
	Change   *float64 // their mean change; nil with none
}

// Sectors lists those whose tag starts with the prefix, the largest first.
func Sectors(s *snapshot.Snapshot, kind fact.Kind, prefix string, period entity.Period) []Sector {
	score := func(e *entity.Entity) *float64 { return e.Scorecard.Value }
	members := s.List([]snapshot.Condition{Ranked, func(e *entity.Entity) bool { return e.Kind == kind }}, snapshot.Highest(score))
	var sectors []Sector
	for _, group := range snapshot.GroupBy(members, func(e *entity.Entity) []string { return e.Tags }) {
		if !strings.HasPrefix(group.Key, prefix) {
			continue
		}
		change := func(e *entity.Entity) *float64 { return e.Scorecard.Change(period) }
		compared := slices.DeleteFunc(slices.Clone(group.Members), func(e *entity.Entity) bool { return change(e) == nil })
		sectors = append(sectors, Sector{
			Tag: group.Key, Members: group.Members, Mean: *mean(group.Members, score), Compared: len(compared), Change: mean(compared, change),
		})
	}
	return sectors
}

// WhatIf ranks the active entities of a kind under weights from scoring.OwnWeights, leaving out those that they do not rate.
func WhatIf(s *snapshot.Snapshot, kind fact.Kind, weights []scoring.Weight) []*entity.Entity {
	value := func(e *entity.Entity) *float64 { return e.Scorecard.Under(weights) }
	return s.List([]snapshot.Condition{Ranked, func(e *entity.Entity) bool { return e.Kind == kind && value(e) != nil }}, snapshot.Highest(value))
}
