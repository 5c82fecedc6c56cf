package resolver

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"assay/graph/model"
	"assay/internal/domain/row"
	"assay/internal/figures/search"
	"assay/internal/figures/snapshot"
	"assay/internal/limits/usage"
)

func (r queryResolver) Search(ctx context.Context, text string, filter *model.EntityFilter, first *int, after *string, last *int, before *string, asOf *time.Time,
) (*model.EntityConnection, error) {
	return pageEitherWay(pageArgs{first, last, after, before}, func(first *int, after *string) (*model.EntityConnection, error) {
		return r.searchAfter(ctx, text, filter, first, after, asOf)
	})
}

func (r queryResolver) searchAfter(ctx context.Context, text string, filter *model.EntityFilter, first *int, after *string, asOf *time.Time) (*model.EntityConnection, error) {
	if err := atMost("the length of the search text", utf8.RuneCountInString(text), search.MaxTextLength); err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return r.entitiesAfter(ctx, filter, nil, nil, first, after, asOf)
	}
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	list := listSpec{Filter: valueOr(filter, model.EntityFilter{}), Text: text}
	picked, err := r.filterOf(list.Filter)
	if err != nil {
		return nil, err
	}
	snap, offset, err := r.resume(ctx, list, after, asOf)
	if err != nil {
		return nil, err
	}
	results := r.Snapshots.Index(snap).Search(text, picked)
	nodes, seen := results.Page(offset, size)
	if seen == 0 {
		usage.CountEmptySearch(ctx, text)
	}
	connection := r.connectionOf(snap, list, nodes, offset, seen)
	connection.Count = func() (int, error) { return results.Count(), nil }
	connection.CountBy = func(_ context.Context, by row.Field) ([]row.Count, error) {
		return row.CountBy(results.All(), by, snapshot.MaxFacetValues), nil
	}
	if len(connection.Nodes) > 0 {
		connection.Nodes[0].FoundBy(results)
	}
	return connection, nil
}
