package resolver

import (
	"context"
	"sync"
	"time"

	"assay/graph/apierror"
	"assay/graph/generated"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/internal/limits/usage"
)

type connectionResolver struct{ *Resolver }

func (r *Resolver) EntityConnection() generated.EntityConnectionResolver {
	return connectionResolver{r}
}

func (r queryResolver) Entities(ctx context.Context, filter *model.EntityFilter, orderBy *model.EntityOrder, reverse *bool,
	first *int, after *string, last *int, before *string, asOf *time.Time,
) (*model.EntityConnection, error) {
	return pageEitherWay(pageArgs{first, last, after, before}, func(first *int, after *string) (*model.EntityConnection, error) {
		return r.entitiesAfter(ctx, filter, orderBy, reverse, first, after, asOf)
	})
}

func (r queryResolver) entitiesAfter(ctx context.Context, filter *model.EntityFilter, orderBy *model.EntityOrder, reverse *bool,
	first *int, after *string, asOf *time.Time,
) (*model.EntityConnection, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	list := listSpec{Filter: valueOr(filter, model.EntityFilter{}), Order: valueOr(orderBy, model.EntityOrderID), Reverse: valueOr(reverse, false)}
	order, err := orderOf(list)
	if err != nil {
		return nil, err
	}
	snap, offset, err := r.resume(ctx, list, after, asOf)
	if err != nil {
		return nil, err
	}
	picked, err := r.filterOf(list.Filter)
	if err != nil {
		return nil, err
	}
	var lister snapshot.Lister = snap
	nodes, seen, err := lister.Page(ctx, picked, order, offset, size)
	if err != nil {
		return nil, err
	}
	if seen == 0 && list.Filter.Search != nil {
		usage.CountEmptySearch(ctx, *list.Filter.Search)
	}
	connection := r.connectionOf(snap, list, nodes, offset, seen)
	connection.Count = sync.OnceValues(func() (int, error) {
		if seen <= offset+size { // the page reached the end
			return seen, nil
		}
		return lister.Count(ctx, picked)
	})
	connection.CountBy = func(ctx context.Context, by row.Field) ([]row.Count, error) { return lister.Facet(ctx, picked, by) }
	return connection, nil
}

// connectionOf takes a page of a list, and how many entities were seen in finding it.
func (r *Resolver) connectionOf(snap *snapshot.Snapshot, list listSpec, nodes []*entity.Entity, offset, seen int) *model.EntityConnection {
	listed := model.Entities(snap, nodes)
	if len(listed) > 0 {
		listed[0].PriceOn(r.networkIDs(list.Filter.Networks))
	}
	page := model.Page{Offset: min(offset, seen), Size: len(nodes), Total: seen, CursorAfter: r.cursorsIn(snap, list)}
	return &model.EntityConnection{Snapshot: snap, Nodes: listed, Page: page}
}

// cursorsIn makes the cursors from which resume goes on.
func (r *Resolver) cursorsIn(snap *snapshot.Snapshot, list listSpec) func(items int) string {
	return func(items int) string {
		r.Snapshots.Keep(snap)
		return cursor{State: snap.State(), Offset: uint64(items), List: fingerprint(list)}.String()
	}
}

// paginate cuts one page out of a whole list.
func paginate[T any](all []T, offset, size int, cursorAfter func(items int) string) ([]T, model.Page) {
	offset = min(offset, len(all))
	items := all[offset:min(offset+size, len(all))]
	return items, model.Page{Offset: offset, Size: len(items), Total: len(all), CursorAfter: cursorAfter}
}

// resume finds the snapshot to list from, and how many items earlier pages had.
func (r *Resolver) resume(ctx context.Context, list listSpec, after *string, asOf *time.Time) (*snapshot.Snapshot, int, error) {
	return r.resumeList(ctx, fingerprint(list), after, asOf)
}

// resumeList is resume for a list of anything, given by its fingerprint.
func (r *Resolver) resumeList(ctx context.Context, list uint32, after *string, asOf *time.Time) (*snapshot.Snapshot, int, error) {
	if valueOr(after, "") == "" {
		snap, err := r.snapshotAt(ctx, asOf)
		return snap, 0, err
	}
	c, err := parseCursor(*after, list)
	if err != nil {
		return nil, 0, err
	}
	if c.Generation == 0 {
		return nil, 0, apierror.New(apierror.BadCursor, notACursor)
	}
	if asOf != nil && asOf.UnixMilli() != c.AsOfMs {
		return nil, 0, apierror.New(apierror.BadCursor, "the cursor is from another asOf")
	}
	snap, err := r.Snapshots.Resume(ctx, c.State)
	return snap, int(c.Offset), err
}
