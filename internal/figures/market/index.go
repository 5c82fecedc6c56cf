package market

import (
	"cmp"
	"context"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// MaxHistoryDays is the longest history of an index's value.
const MaxHistoryDays = 364

// Index is an index at a snapshot's moment.
type Index struct {
	scoring.Index
	RebalancedAt time.Time
	Members      []*entity.Entity // in the order of the rebalance, less those deprecated or deleted since
	Chosen       *fact.Rebalance  // nil if no entity had a score at RebalancedAt
}

// Ranked picks the entities of a kind, or with "" of both, that have a rank: they are active and have a score.
func Ranked(kind fact.Kind) row.Filter { return row.OfKind(kind).Having(row.RankedScore) }

// Indexes gives every index, with its members from the rebalances in force at the snapshot's moment.
func Indexes(s *snapshot.Snapshot, week []fact.Rebalance) []Index {
	var indexes []Index
	for _, definition := range scoring.Indexes() {
		index := Index{Index: definition, RebalancedAt: scoring.LastRebalance(s.At)}
		for _, r := range week {
			if r.Index != definition.ID {
				continue
			}
			index.Chosen = &r
			for _, id := range CurrentIDs(s, r.Members) {
				if e := s.Entity(id); e != nil && e.Status == fact.Active {
					index.Members = append(index.Members, e)
				}
			}
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// mean counts a null score as 0, and is nil unless some member has a score.
func mean[T any](members []T, score func(T) *float64) *float64 {
	if !slices.ContainsFunc(members, func(member T) bool { return score(member) != nil }) {
		return nil
	}
	sum := 0.0
	for _, member := range members {
		if value := score(member); value != nil {
			sum += *value
		}
	}
	return new(sum / float64(len(members)))
}

// Value is the mean of the members' scores.
func (x Index) Value() *float64 {
	return mean(x.Members, func(e *entity.Entity) *float64 { return e.Scorecard.Value })
}

// Change is the value less what these same members were worth a period before.
func (x Index) Change(period entity.Period) *float64 {
	before := mean(x.Members, func(e *entity.Entity) *float64 { return e.Scorecard.Before[period].Value })
	return difference(x.Value(), before)
}

func difference(now, before *float64) *float64 {
	if now == nil || before == nil {
		return nil
	}
	return new(*now - *before)
}

// IndexPoint is an index's value at one moment.
type IndexPoint struct {
	At     time.Time
	Value  *float64
	Change *float64 // since the point before, of this point's members
}

// History gives an index's value at each of the last days' midnights, and then at the snapshot's moment.
// lastRebalances gives that index's rebalances of so many weeks.
func (m Market) History(ctx context.Context, s *snapshot.Snapshot, days int, lastRebalances func(weeks int) ([]fact.Rebalance, error)) ([]IndexPoint, error) {
	var moments []time.Time
	for day := -min(days, MaxHistoryDays); day <= 0; day++ { // one more, for the first point's change
		moments = append(moments, fact.Daily.AddSlots(s.At.Add(-time.Millisecond), day))
	}
	moments = append(moments, s.At)
	weeks := int(scoring.LastRebalance(s.At).Sub(scoring.LastRebalance(moments[1]))/scoring.RebalanceEvery) + 1
	log, err := lastRebalances(weeks)
	if err != nil {
		return nil, err
	}
	members := map[int64][]fact.ID{}
	ids := []fact.ID{}
	for _, r := range log {
		members[r.At.Unix()] = CurrentIDs(s, r.Members)
		ids = append(ids, members[r.At.Unix()]...)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	scorer, err := m.Deriver.Scorer(ctx, ids, s.At, moments)
	if err != nil {
		return nil, err
	}
	active, err := m.Deriver.Activity(ctx, ids, s.At, moments)
	if err != nil {
		return nil, err
	}
	var points []IndexPoint
	for i, t := range moments[1:] {
		basket := slices.DeleteFunc(slices.Clone(members[scoring.LastRebalance(t).Unix()]), func(id fact.ID) bool { return !active(id, t) })
		point := IndexPoint{At: t, Value: mean(basket, func(id fact.ID) *float64 { return scorer.Score(id, t).Value })}
		point.Change = difference(point.Value, mean(basket, func(id fact.ID) *float64 { return scorer.Score(id, moments[i]).Value }))
		points = append(points, point)
	}
	return points, nil
}

// CurrentIDs follows renames, so that a member under a new name is the same member.
func CurrentIDs(s *snapshot.Snapshot, members []string) []fact.ID {
	var ids []fact.ID
	for _, member := range members {
		id := fact.ID(member)
		if r := s.StoredRow(id); r != nil {
			id = cmp.Or(fact.ID(r.Text(row.AliasOf)), id)
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
