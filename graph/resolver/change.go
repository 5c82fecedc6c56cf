package resolver

import (
	"context"
	"strconv"

	"assay/graph/apierror"
	"assay/graph/generated"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
	"assay/internal/store/journal"
)

type subscriptionResolver struct{ *Resolver }

func (r *Resolver) Subscription() generated.SubscriptionResolver { return subscriptionResolver{r} }

// changeQuery checks the arguments, and reaches up to the feed's newest change.
func (r *Resolver) changeQuery(ctx context.Context, after *string, types []fact.ChangeType, ids []string) (q journal.ChangeQuery, err error) {
	if err := atMost("the number of entities and types", max(len(ids), len(types)), maxPage); err != nil {
		return q, err
	}
	snap, err := r.Snapshots.CurrentIn(ctx)
	if err != nil {
		return q, err
	}
	if q.Entities, err = storedIDs(snap, ids); err != nil {
		return q, err
	}
	q.Types = types
	if q.UpTo, err = r.Store.Journal.ChangeHead(ctx); err != nil || valueOr(after, "") == "" {
		return q, err
	}
	if q.After, err = strconv.ParseUint(*after, 10, 64); err != nil || q.After > q.UpTo {
		return q, apierror.New(apierror.BadCursor, "after is not a cursor of this change feed: use the cursor of a change, or a list's changesCursor")
	}
	return q, nil
}

// changePage's cursor passes over the changes that do not fit.
func (r *Resolver) changePage(ctx context.Context, q journal.ChangeQuery, size int) (page *model.ChangePage, err error) {
	var changes []fact.Change
	if q.Limit = size + 1; q.After < q.UpTo {
		if changes, err = r.Store.Journal.Changes(ctx, q); err != nil {
			return nil, err
		}
	}
	snap, err := r.Snapshots.CurrentIn(ctx)
	if err != nil {
		return nil, err
	}
	page, next := &model.ChangePage{}, q.UpTo
	if len(changes) > size && q.FromEnd {
		changes = changes[1:]
	} else if len(changes) > size {
		page.HasMore, next, changes = true, changes[size].Sequence-1, changes[:size]
	}
	page.Cursor, page.Nodes = model.ChangeCursor(next), withEntities(snap, changes)
	return page, nil
}

func withEntities(snap *snapshot.Snapshot, changes []fact.Change) []model.Change {
	shown := make([]model.Change, len(changes))
	entities := listedTogether(snap, convertAll(changes, func(c fact.Change) *entity.Entity { return snap.Entity(c.Entity) }))
	for i, change := range changes {
		shown[i] = model.Change{Change: change, Entity: entities[i]}
	}
	return shown
}

func (r queryResolver) Changes(ctx context.Context, after *string, types []fact.ChangeType, entities []string, first *int, latest *bool) (*model.ChangePage, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	q, err := r.changeQuery(ctx, after, types, entities)
	if err != nil {
		return nil, err
	}
	q.FromEnd = valueOr(latest, false)
	return r.changePage(ctx, q, size)
}

func (r subscriptionResolver) Changes(ctx context.Context, after *string, types []fact.ChangeType, entities []string) (<-chan *model.Change, error) {
	q, err := r.changeQuery(ctx, after, types, entities)
	if err != nil {
		return nil, err
	}
	if valueOr(after, "") == "" {
		q.After = q.UpTo
	}
	out := make(chan *model.Change)
	go func() {
		defer close(out)
		r.Feed.Follow(ctx, q, func(changes []fact.Change) {
			snap, _ := r.Snapshots.CurrentIn(ctx) // there was one for the query, and there always is from then on
			for _, change := range withEntities(snap, changes) {
				select {
				case out <- &change:
				case <-ctx.Done():
					return
				}
			}
		})
	}()
	return out, nil
}

func (r connectionResolver) ChangesCursor(ctx context.Context, c *model.EntityConnection) (*string, error) {
	if c.Snapshot.Past {
		return nil, nil
	}
	sequence, err := r.Store.Journal.LastChangeShownIn(ctx, c.Snapshot.Generation)
	return new(model.ChangeCursor(sequence)), err
}
