package resolver

import (
	"context"
	"slices"
	"strings"
	"time"

	"assay/graph/apierror"
	"assay/graph/generated"
	"assay/graph/model"
	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/publish/rebalance"
)

func (r *Resolver) market() market.Market { return market.Market{Deriver: r.Deriver, Clock: r.Clock} }

func (r *Resolver) rebalanceLog() rebalance.Log { return rebalance.Log{Market: r.market()} }

// lookBack checks an argument that counts days or weeks.
func lookBack(name string, given *int, usual, most int) (int, error) {
	count := valueOr(given, usual)
	if count < 1 {
		return 0, apierror.New(apierror.BadInput, "%s must be 1 or more", name)
	}
	return count, atMost(name, count, most)
}

func (r queryResolver) Indexes(ctx context.Context, asOf *time.Time) ([]model.Index, error) {
	snap, err := r.snapshotAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	indexes, err := r.rebalanceLog().Indexes(ctx, snap)
	var shown []model.Index
	for _, index := range indexes {
		shown = append(shown, model.Index{Index: index, Snapshot: snap})
	}
	return shown, err
}

func (r queryResolver) Index(ctx context.Context, id string, asOf *time.Time) (*model.Index, error) {
	indexes, err := r.Indexes(ctx, asOf)
	if i := slices.IndexFunc(indexes, func(x model.Index) bool { return strings.EqualFold(x.ID, strings.TrimSpace(id)) }); i >= 0 {
		return &indexes[i], err
	}
	return nil, err
}

type indexResolver struct{ *Resolver }

func (r *Resolver) Index() generated.IndexResolver { return indexResolver{r} }

func (r indexResolver) Rebalances(ctx context.Context, x *model.Index, weeks *int, everyRevision *bool) ([]fact.Rebalance, error) {
	count, err := lookBack("weeks", weeks, 4, rebalance.MaxWeeks)
	if err != nil {
		return nil, err
	}
	if valueOr(everyRevision, false) {
		return r.rebalanceLog().Revisions(ctx, x.Index, count)
	}
	return r.rebalanceLog().Recent(ctx, x.Index, count)
}

func (r indexResolver) History(ctx context.Context, x *model.Index, days *int) ([]market.IndexPoint, error) {
	count, err := lookBack("days", days, 30, market.MaxHistoryDays)
	if err != nil {
		return nil, err
	}
	return r.rebalanceLog().History(ctx, x.Snapshot, x.Index, count)
}
