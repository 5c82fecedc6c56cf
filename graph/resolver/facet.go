package resolver

import (
	"context"

	"assay/graph/model"
	"assay/internal/domain/row"
)

func (connectionResolver) Facet(ctx context.Context, c *model.EntityConnection, by model.Grouping, first *int) ([]model.FacetCount, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	counts, err := c.CountBy(ctx, groupings[by])
	return convertAll(counts[:min(size, len(counts))], func(c row.Count) model.FacetCount { return model.FacetCount{Value: c.Value, Count: c.Count} }), err
}

var groupings = map[model.Grouping]row.Field{
	model.GroupingKind:         row.Kind,
	model.GroupingTag:          row.Tag,
	model.GroupingStatus:       row.Status,
	model.GroupingSource:       row.Source,
	model.GroupingProvider:     row.Provider,
	model.GroupingHealth:       row.Health,
	model.GroupingNetwork:      row.Network,
	model.GroupingProtocol:     row.Protocol,
	model.GroupingInterval:     row.Interval,
	model.GroupingEvidenceType: row.EvidenceType,
	model.GroupingSignIn:       row.SignIn,
	model.GroupingTask:         row.Task,
}
