package resolver

import (
	"context"
	"slices"
	"strings"
	"time"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

const sectorLeaders = 5

func checkScored(kind fact.Kind) error {
	if kind != "" && !kind.Scored() {
		return apierror.New(apierror.BadInput, "%s is measured, not scored: use APPLICATION or FOUNDATION_MODEL", kind)
	}
	return nil
}

// ranking reads the arguments that the lists of scored entities share. An empty kind is both.
func (r *Resolver) ranking(ctx context.Context, kind fact.Kind, first *int, asOf *time.Time) (*snapshot.Snapshot, int, error) {
	if err := checkScored(kind); err != nil {
		return nil, 0, err
	}
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, 0, err
	}
	snap, err := r.snapshotAt(ctx, asOf)
	return snap, size, err
}

func (r queryResolver) Movers(ctx context.Context, kind *fact.Kind, over *model.Period, direction *market.Direction, first *int, asOf *time.Time) ([]model.Mover, error) {
	snap, size, err := r.ranking(ctx, valueOr(kind, ""), first, asOf)
	if err != nil {
		return nil, err
	}
	movers, err := r.market().Movers(ctx, snap, market.MoverQuery{
		Kind: valueOr(kind, ""), Period: valueOr(over, "DAY").Span(), Direction: valueOr(direction, market.Either), Limit: size,
	})
	var entities []*entity.Entity
	for _, mover := range movers {
		entities = append(entities, mover.Entity)
	}
	var shown []model.Mover
	for i, e := range model.Entities(snap, entities) {
		shown = append(shown, model.Mover{Entity: &e, Before: movers[i].Before, Change: movers[i].Change, Driver: &movers[i].Driver})
	}
	return shown, err
}

func (r queryResolver) Sectors(ctx context.Context, kind *fact.Kind, tagPrefix *string, over *model.Period, first *int, asOf *time.Time) ([]model.Sector, error) {
	snap, size, err := r.ranking(ctx, valueOr(kind, fact.Application), first, asOf)
	if err != nil {
		return nil, err
	}
	sectors := market.Sectors(snap, valueOr(kind, fact.Application), strings.ToLower(valueOr(tagPrefix, "")), valueOr(over, "WEEK").Span())
	sectors = sectors[:min(size, len(sectors))]
	var all []*entity.Entity
	for _, sector := range sectors {
		all = append(all, row.Entities(sector.Members[:min(sectorLeaders, len(sector.Members))])...)
	}
	leaders := model.Entities(snap, all)
	var shown []model.Sector
	for _, s := range sectors {
		count := min(sectorLeaders, len(s.Members))
		shown = append(shown, model.Sector{
			Tag: s.Tag, MemberCount: len(s.Members), MeanScore: s.Mean, ComparedCount: s.Compared, Change: s.Change, Leaders: leaders[:count],
		})
		leaders = leaders[count:]
	}
	return shown, nil
}

func (r queryResolver) Compare(ctx context.Context, ids []string, asOf *time.Time) (*model.Comparison, error) {
	if err := atMost("the number of ids", len(ids), market.MaxCompared); err != nil {
		return nil, err
	}
	found, err := r.EntitiesByID(ctx, ids, asOf)
	if err != nil {
		return nil, err
	}
	var entities []*entity.Entity
	for i, e := range found {
		if e == nil {
			return nil, apierror.New(apierror.BadInput, "there is no entity %q", ids[i])
		}
		if !slices.Contains(entities, e.Entity) {
			entities = append(entities, e.Entity)
		}
	}
	if len(entities) < 2 {
		return nil, apierror.New(apierror.BadInput, "give at least 2 different entities")
	}
	snap := found[0].Snapshot
	comparison, err := r.market().Compare(ctx, entities, snap.At)
	shown := &model.Comparison{Entities: model.Entities(snap, entities), Benchmarks: comparison.Benchmarks}
	for _, pair := range comparison.Pairs {
		shown.HeadToHead = append(shown.HeadToHead, model.HeadToHead{
			A: string(pair.A.ID), B: string(pair.B.ID), WinsA: pair.WinsA, WinsB: pair.WinsB, Ties: pair.Ties,
		})
	}
	return shown, err
}

func (r queryResolver) WhatIf(ctx context.Context, kind fact.Kind, weights []model.PillarWeightInput, first *int, asOf *time.Time) ([]model.WhatIfPlace, error) {
	snap, size, err := r.ranking(ctx, kind, first, asOf)
	if err != nil {
		return nil, err
	}
	var chosen []scoring.Weight
	for _, weight := range weights {
		chosen = append(chosen, scoring.Weight{Pillar: weight.Pillar, Share: weight.Weight})
	}
	own, err := scoring.OwnWeights(scoring.Kind(kind), chosen)
	if err != nil {
		return nil, apierror.New(apierror.BadInput, "%v", err)
	}
	ranked := market.WhatIf(snap, kind, own)
	ranks := scoring.Ranks(ranked, func(r market.Reweighted) float64 { return r.Value })
	var places []model.WhatIfPlace
	for i, e := range model.Entities(snap, convertAll(ranked[:min(size, len(ranked))], func(r market.Reweighted) *entity.Entity { return r.Row.Entity() })) {
		places = append(places, model.WhatIfPlace{Rank: ranks[i], Value: ranked[i].Value, Entity: &e})
	}
	return places, nil
}

func (r queryResolver) ExpiredReadings(ctx context.Context, kind *fact.Kind, asOf *time.Time) ([]market.ExpiredReadings, error) {
	snap, _, err := r.ranking(ctx, valueOr(kind, ""), nil, asOf)
	if err != nil {
		return nil, err
	}
	var all []market.ExpiredReadings
	for _, scored := range []fact.Kind{fact.Application, fact.FoundationModel} {
		if valueOr(kind, scored) != scored {
			continue
		}
		expired, err := r.market().Expired(ctx, snap, scored)
		if err != nil {
			return nil, err
		}
		if expired != nil {
			all = append(all, *expired)
		}
	}
	return all, nil
}

func (r entityResolver) FlagHistory(ctx context.Context, e *model.Entity, first *int) ([]scoring.FlagEpisode, error) {
	size, err := pageSize(first, maxPage)
	if err != nil || e.Scorecard == nil {
		return nil, err
	}
	type key struct{}
	byEntity, err := model.Batched(e, key{}, func(entities []*entity.Entity) (map[fact.ID][]scoring.FlagEpisode, error) {
		return r.market().Flags(ctx, convertAll(idsOf(entities), e.Snapshot.StoredRow), fact.Earliest, e.Snapshot.At)
	})
	episodes := slices.Clone(byEntity[e.Entity.ID])
	slices.Reverse(episodes)
	return episodes[:min(size, len(episodes))], err
}
