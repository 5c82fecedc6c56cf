package resolver

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"
	"unicode/utf8"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/bazaar"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/directory"
)

const (
	maxDirectoryPage  = 100
	maxNamePartLength = 200
)

func checkDirectoryPage(first int) error {
	if first < 1 {
		return apierror.New(apierror.BadInput, "a page has at least 1 record")
	}
	return atMost("the size of the page", first, maxDirectoryPage)
}

func (r queryResolver) RegistryServers(ctx context.Context, passing bool, name, search, version *string, updatedSince *time.Time,
	includeDeleted *bool, first int, after *string,
) (*model.RegistryServerPage, error) {
	q := directory.ServerQuery{
		Search: valueOr(search, ""), Version: valueOr(version, ""), UpdatedSince: valueOr(updatedSince, time.Time{}).UTC(),
		IncludeDeleted: valueOr(includeDeleted, updatedSince != nil),
	}
	// VS Code sends the search with the first page alone, so the cursor's conditions stand.
	if text := valueOr(after, ""); text != "" {
		q = directory.ServerQuery{}
		packed, err := base64.RawURLEncoding.DecodeString(text)
		if err != nil || json.Unmarshal(packed, &q) != nil || q.AfterName == "" {
			return nil, apierror.New(apierror.BadCursor, "the cursor is not one that this API gave out")
		}
	}
	q.Passing, q.Name = passing, valueOr(name, "")
	err := cmp.Or(checkDirectoryPage(first), atMost("the length of the search text", utf8.RuneCountInString(q.Search), maxNamePartLength))
	if err == nil && !q.UpdatedSince.IsZero() && q.UpdatedSince.After(latestMoment) {
		err = checkMoment("updatedSince", q.UpdatedSince)
	}
	if err != nil {
		return nil, err
	}
	snap, err := r.Snapshots.CurrentIn(ctx)
	if err != nil {
		return nil, err
	}
	page, err := r.Directory.Servers(ctx, snap, q, first)
	shown := &model.RegistryServerPage{Records: page.Records}
	if page.Next != nil {
		packed, _ := json.Marshal(page.Next) // its time is in range
		shown.Next = new(base64.RawURLEncoding.EncodeToString(packed))
	}
	return shown, err
}

func (r queryResolver) X402Resources(ctx context.Context, passing bool, query, resourceType, payTo, scheme, network, extension *string,
	first, offset int,
) (*model.X402ResourcePage, error) {
	if err := checkDirectoryPage(first); err != nil {
		return nil, err
	}
	if offset < 0 {
		return nil, apierror.New(apierror.BadInput, "offset must not be negative")
	}
	snap, err := r.Snapshots.CurrentIn(ctx)
	if err != nil {
		return nil, err
	}
	filter := bazaar.Filter{
		Type: valueOr(resourceType, ""), Extension: valueOr(extension, ""),
		Scheme: valueOr(scheme, ""), Network: valueOr(network, ""), PayTo: valueOr(payTo, ""),
	}
	q := directory.ResourceQuery{Passing: passing, Fits: filter.Test(r.networks()), Offset: offset, Size: first}
	var best []*row.Row
	if query == nil {
		q.Among = snap.ByID(row.OfKind(fact.X402Service))
	} else if best, err = r.bestResources(ctx, *query, passing, filter.Network); err == nil {
		q.Among = slices.Values(best)
	} else {
		return nil, err
	}
	page, err := r.Directory.Resources(ctx, snap, q)
	return &model.X402ResourcePage{Items: page.Items, Total: page.Total, Partial: len(best) == maxPage}, err
}

// bestResources narrows the search as far as an entity's figures allow, since only its best matches are looked at.
func (r queryResolver) bestResources(ctx context.Context, text string, passing bool, network string) ([]*row.Row, error) {
	filter := &model.EntityFilter{Kinds: []fact.Kind{fact.X402Service}, Listed: new(true)}
	if passing {
		filter.Health = []entity.Health{entity.Passing}
	}
	if network != "" {
		filter.Networks = []string{network}
	}
	found, err := r.searchAfter(ctx, text, filter, new(maxPage), nil, nil)
	if err != nil {
		return nil, err
	}
	return convertAll(found.Nodes, func(e model.Entity) *row.Row { return e.Snapshot.Row(e.Entity.ID) }), nil
}
