package resolver

import (
	"context"
	"slices"
	"time"

	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/internal/store/analytics"
)

const moversPeriod = 7 * 24 * time.Hour

func (r entityResolver) UsageSeries(ctx context.Context, e *model.Entity, step *model.Step, from, to *time.Time) ([]market.UsagePoint, error) {
	steps, err := stepsOf(e.Snapshot.At, step, from, to)
	if err != nil || e.Window == nil {
		return nil, err
	}
	type key analytics.Steps
	pointsOf, err := model.Batched(e, key(steps), func(entities []*entity.Entity) (func(fact.ID) []market.UsagePoint, error) {
		members, groupOf := eachAlone(entities)
		series, err := market.UsageSeries(ctx, r.Store.Analytics, members, len(groupOf), steps)
		return func(id fact.ID) []market.UsagePoint { return series[groupOf[id]] }, err
	})
	return pointsOf(e.Entity.ID), err
}

// servicesAt gives the services that fit a filter.
func (r *Resolver) servicesAt(ctx context.Context, filter model.EntityFilter, asOf *time.Time) (*snapshot.Snapshot, []*row.Row, error) {
	picked, err := r.filterOf(filter)
	if err != nil {
		return nil, nil, err
	}
	snap, err := r.snapshotAt(ctx, asOf)
	if err != nil {
		return nil, nil, err
	}
	return snap, slices.Collect(snap.Select(picked.Services())), nil
}

func (r queryResolver) UsageSeries(ctx context.Context, filter *model.EntityFilter, step *model.Step, from, to, asOf *time.Time) ([]market.UsagePoint, error) {
	snap, services, err := r.servicesAt(ctx, valueOr(filter, model.EntityFilter{}), asOf)
	if err != nil {
		return nil, err
	}
	steps, err := stepsOf(snap.At, step, from, to)
	if err != nil {
		return nil, err
	}
	members := convertAll(services, func(e *row.Row) analytics.Member { return analytics.Member{Entity: e.ID} })
	series, err := market.UsageSeries(ctx, r.Store.Analytics, members, 1, steps)
	return series[0], err
}

func (r queryResolver) ServiceMovers(ctx context.Context, measure market.ServiceMeasure, filter *model.EntityFilter, from, to *time.Time,
	direction *market.Direction, relative *bool, minChecks, first *int, asOf *time.Time,
) ([]model.ServiceMover, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	picked := valueOr(filter, model.EntityFilter{})
	snap, services, err := r.servicesAt(ctx, picked, asOf)
	if err != nil {
		return nil, err
	}
	period, err := periodOf(snap.At, from, to, nil)
	if err != nil {
		return nil, err
	}
	if from == nil { // a full hour, so that requests share its snapshot
		period.After = period.UpTo.Add(-moversPeriod).Truncate(time.Hour)
	}
	earlier := analytics.Period{After: period.After.Add(-period.UpTo.Sub(period.After)), UpTo: period.After}
	if earlier.After.Before(earliestMoment) {
		earlier.After = earliestMoment
	}
	var sides [2]market.ServiceValues
	for i, side := range []analytics.Period{earlier, period} {
		moment := snap
		if measure.OfChecks() {
			sides[i], err = measure.Over(ctx, r.Store.Analytics, services, side, valueOr(minChecks, 5))
		} else if !side.UpTo.Equal(snap.At) {
			moment, err = r.snapshotAt(ctx, &side.UpTo)
		}
		if err != nil {
			return nil, groupingError(err)
		}
		if !measure.OfChecks() {
			sides[i] = measure.In(moment, r.networkIDs(picked.Networks))
		}
	}
	movers := market.ServiceMovers(services, sides[0], sides[1], valueOr(direction, market.Either), valueOr(relative, false))
	movers = movers[:min(size, len(movers))]
	shown := make([]model.ServiceMover, len(movers))
	for i, e := range model.Entities(snap, convertAll(movers, func(m market.ServiceMover) *entity.Entity { return m.Row.Entity() })) {
		e.PriceOn(r.networkIDs(picked.Networks))
		shown[i] = model.ServiceMover{Entity: &e, Before: movers[i].Before, After: movers[i].After, Change: movers[i].Change, Ratio: movers[i].Ratio}
	}
	return shown, nil
}
