package resolver

import (
	"context"
	"fmt"
	"time"

	"assay/graph/model"
	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
)

func (r queryResolver) Leaderboard(ctx context.Context, kind *fact.Kind, category *benchmark.Category, filter *model.EntityFilter,
	first *int, after *string, asOf *time.Time,
) (*model.Leaderboard, error) {
	of, in := valueOr(kind, fact.FoundationModel), valueOr(category, benchmark.Overall)
	if err := checkScored(of); err != nil {
		return nil, err
	}
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	list := listSpec{Filter: valueOr(filter, model.EntityFilter{}), Order: model.EntityOrder(fmt.Sprint("rating ", of, " ", in))}
	snap, offset, err := r.resume(ctx, list, after, asOf)
	if err != nil {
		return nil, err
	}
	picked, err := r.filterOf(list.Filter)
	if err != nil {
		return nil, err
	}
	places, page := paginate(market.Leaderboard(snap, of, picked, in), offset, size, r.cursorsIn(snap, list))
	board := &model.Leaderboard{AsOf: snap.At, Page: page}
	entities := model.Entities(snap, convertAll(places, func(p market.Place) *entity.Entity { return p.Row.Entity() }))
	for i, place := range places {
		board.Nodes = append(board.Nodes, model.LeaderboardPlace{
			Rank: place.Rank, Entity: &entities[i], Rating: entities[i].RatingIn(in), OnPriceFrontier: place.OnPriceFrontier,
		})
	}
	if page.Total == 0 {
		board.Hint = new(leaderboardHint(snap, of, in))
	}
	return board, nil
}

func leaderboardHint(snap *snapshot.Snapshot, kind fact.Kind, category benchmark.Category) string {
	if rated := len(snap.Rated(kind, row.Filter{}, category)); rated > 0 {
		return fmt.Sprintf("%d are rated, and none of them meets the filter. Drop a condition: a range never matches a figure that is unknown.", rated)
	}
	which := "benchmarks"
	if category != benchmark.Overall {
		which += " of " + string(category)
	}
	return fmt.Sprintf("None is rated at this moment. A rating needs results on %d %s that others have entered too.", category.MinBenchmarks(), which)
}

func (r queryResolver) Benchmarks(ctx context.Context, category *benchmark.Category) ([]benchmark.Definition, error) {
	catalogue, err := r.Store.Facts.Benchmarks(ctx)
	if err != nil {
		return nil, err
	}
	names, err := r.Store.Generations.BenchmarksWithResults(ctx)
	var definitions []benchmark.Definition
	for _, name := range names {
		if definition := catalogue.Named(name); category == nil || definition.Category == *category {
			definitions = append(definitions, definition)
		}
	}
	return definitions, err
}
