package resolver

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"

	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/internal/store/analytics"
	"assay/internal/store/facts"
)

// outageQuery is what a list of services is asked of its outages.
type outageQuery struct {
	size         int
	providerWide bool
}

func (r serviceResolver) Outages(ctx context.Context, s *model.Service, first *int) ([]model.Outage, error) {
	size, err := pageSize(first, maxPage)
	if err != nil || size == 0 {
		return nil, err
	}
	q := outageQuery{size: size, providerWide: slices.Contains(graphql.CollectAllFields(ctx), "providerWide")}
	shown, err := model.Batched(s.Of, q, func(entities []*entity.Entity) (map[fact.ID][]model.Outage, error) {
		return r.outagesOf(ctx, s.Of.Snapshot, idsOf(entities), q)
	})
	return shown[s.Of.Entity.ID], err
}

func (r *Resolver) outagesOf(ctx context.Context, snap *snapshot.Snapshot, ids []fact.ID, q outageQuery) (map[fact.ID][]model.Outage, error) {
	outages, err := r.Store.Facts.Outages(ctx, ids, snap.At.Add(-entity.WindowLength), snap.At, q.size)
	if err != nil {
		return nil, err
	}
	var spans map[string][]analytics.CheckSpan
	if q.providerWide {
		spans, err = r.providerSpans(ctx, snap, outages)
	}
	shown := map[fact.ID][]model.Outage{}
	for id, ofService := range outages {
		shown[id] = convertAll(ofService, func(o facts.Outage) model.Outage {
			return model.Outage{
				Start: o.Start, End: o.End, FailedChecks: int(o.Failed), Reason: model.Explained(o.Reason),
				ProviderWide: providerWide(o, spans[snap.StoredRow(id).Text(row.Provider)]),
			}
		})
	}
	return shown, err
}
