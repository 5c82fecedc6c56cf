package resolver

import (
	"context"
	"time"

	"assay/graph/internal/apierror"
	"assay/graph/internal/generated"
	"assay/graph/internal/model"
	"assay/internal/entity"
	"assay/internal/snapshot"
	"assay/internal/usage"
)

type connectionResolver struct{ *Resolver }

func (r *Resolver) EntityConnection() generated.EntityConnectionResolver {
	return connectionResolver{r}
}

func (r queryResolver) Search(ctx context.Context, text string, filter *model.EntityFilter, first *int, after *string, asOf *time.Time) (*model.EntityConnection, error) {
	both := valueOr(filter, model.EntityFilter{})
	if both.Search != nil {
		text += " " + *both.Search
	}
	both.Search = &text
	return r.Entities(ctx, &both, new(model.EntityOrderRelevance), nil, first, after, asOf)
}

func (r queryResolver) Entities(ctx context.Context, filter *model.EntityFilter, orderBy *model.EntityOrder, reverse *bool,
	first *int, after *string, asOf *time.Time,
) (*model.EntityConnection, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	list := listSpec{Filter: valueOr(filter, model.EntityFilter{}), Order: valueOr(orderBy, model.EntityOrderID), Reverse: valueOr(reverse, false)}
	order, err := list.order()
	if err != nil {
		return nil, err
	}
	snap, offset, err := r.resume(ctx, list, after, asOf)
	if err != nil {
		return nil, err
	}
	conditions, err := conditionsOf(snap, list.Filter)
	if err != nil {
		return nil, err
	}
	matches := listOf(snap, list.Filter, conditions, order)
	if len(matches) == 0 && list.Filter.Search != nil {
		usage.CountEmptySearch(ctx, *list.Filter.Search)
	}
	nodes, page := paginate(matches, offset, size, func(items int) string {
		r.Snapshots.Keep(snap)
		return cursor{State: snap.State(), Offset: uint64(items), List: fingerprint(list)}.String()
	})
	return &model.EntityConnection{Snapshot: snap, Matches: matches, WholeKinds: wholeKinds(list.Filter), Nodes: model.Entities(snap, nodes), Page: page}, nil
}

// paginate cuts one page out of a whole list.
func paginate[T any](all []T, offset, size int, cursorAfter func(items int) string) ([]T, model.Page) {
	offset = min(offset, len(all))
	items := all[offset:min(offset+size, len(all))]
	return items, model.Page{Offset: offset, Size: len(items), Total: len(all), CursorAfter: cursorAfter}
}

// resume finds the snapshot to list from, and how many items earlier pages had.
func (r *Resolver) resume(ctx context.Context, list listSpec, after *string, asOf *time.Time) (*snapshot.Snapshot, int, error) {
	if valueOr(after, "") == "" {
		snap, err := r.snapshotAt(ctx, asOf)
		return snap, 0, err
	}
	c, err := parseCursor(*after, fingerprint(list))
	if err != nil {
		return nil, 0, err
	}
	if asOf != nil && asOf.UnixMilli() != c.AsOfMs {
		return nil, 0, apierror.New(apierror.BadCursor, "the cursor is from another asOf")
	}
	snap, err := r.Snapshots.Resume(ctx, c.State)
	return snap, int(c.Offset), err
}

func (connectionResolver) Facet(_ context.Context, c *model.EntityConnection, by model.Grouping, first *int) ([]model.FacetCount, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	counts := facetOf(c, by)
	return counts[:min(size, len(counts))], nil
}

var groupings = map[model.Grouping]func(*entity.Entity) []string{
	model.GroupingKind:   func(e *entity.Entity) []string { return []string{string(e.Kind)} },
	model.GroupingTag:    func(e *entity.Entity) []string { return e.Tags },
	model.GroupingStatus: func(e *entity.Entity) []string { return []string{string(model.StatusOf(e.Status))} },
	model.GroupingSource: func(e *entity.Entity) []string { return model.Texts(e.Sources) },
	model.GroupingProvider: func(e *entity.Entity) []string {
		if e.Provider == "" {
			return nil
		}
		return []string{e.Provider}
	},
	model.GroupingHealth: func(e *entity.Entity) []string {
		if e.Window == nil {
			return nil
		}
		return []string{string(e.Window.Health)}
	},
}

func groupKeys(by model.Grouping) func(*entity.Entity) []string {
	return lookUp(by, groupings, serviceGroupings, evidenceGroupings)
}

// lookUp finds a key in the first of the tables that has it.
func lookUp[K comparable, V any](key K, tables ...map[K]V) (value V) {
	for _, table := range tables {
		if value, found := table[key]; found {
			return value
		}
	}
	return value
}
