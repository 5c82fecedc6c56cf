package resolver

import (
	"context"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"assay/graph/internal/apierror"
	"assay/graph/internal/generated"
	"assay/graph/internal/model"
	"assay/internal/entity"
	"assay/internal/fact"
	"assay/internal/store"
	"assay/internal/wait"
)

const subscriptionPoll = time.Second

type subscriptionResolver struct{ *Resolver }

func (r *Resolver) Subscription() generated.SubscriptionResolver { return subscriptionResolver{r} }

// changeQuery checks the arguments, and reaches up to the feed's newest change.
func (r *Resolver) changeQuery(ctx context.Context, after *string, types []fact.ChangeType, ids []string) (q store.ChangeQuery, err error) {
	if err := atMost("the number of entities and types", max(len(ids), len(types)), maxPage); err != nil {
		return q, err
	}
	snap, err := r.Snapshots.Current()
	if err != nil {
		return q, err
	}
	for _, text := range ids {
		id, err := parseID(text)
		if err != nil {
			return q, err
		}
		if q.Entities = append(q.Entities, id); snap.Entity(id) != nil {
			q.Entities = append(q.Entities, snap.Entity(id).StoredIDs()...)
		}
	}
	q.Types = types
	if q.UpTo, err = r.Store.ChangeHead(ctx); err != nil || valueOr(after, "") == "" {
		return q, err
	}
	if q.After, err = strconv.ParseUint(*after, 10, 64); err != nil || q.After > q.UpTo {
		return q, apierror.New(apierror.BadCursor, "after is not a cursor of this change feed: use the cursor of a change, or a list's changesCursor")
	}
	return q, nil
}

// changePage also gives the place to go on from, which passes over the changes that do not fit.
func (r *Resolver) changePage(ctx context.Context, q store.ChangeQuery, size int) (page *model.ChangePage, next uint64, err error) {
	var changes []fact.Change
	if q.Limit = size + 1; q.After < q.UpTo {
		if changes, err = r.Store.Changes(ctx, q); err != nil {
			return nil, 0, err
		}
	}
	snap, err := r.Snapshots.Current()
	if err != nil {
		return nil, 0, err
	}
	page, next = &model.ChangePage{}, q.UpTo
	if len(changes) > size && q.FromEnd {
		changes = changes[1:]
	} else if len(changes) > size {
		page.HasMore, next, changes = true, changes[size].Sequence-1, changes[:size]
	}
	page.Cursor, page.Nodes = model.ChangeCursor(next), make([]model.Change, len(changes))
	entities := listedTogether(snap, convertAll(changes, func(c fact.Change) *entity.Entity { return snap.Entity(c.Entity) }))
	for i, change := range changes {
		page.Nodes[i] = model.Change{Change: change, Entity: entities[i]}
	}
	return page, next, nil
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
	page, _, err := r.changePage(ctx, q, size)
	return page, err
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
		for range wait.Rounds(ctx, subscriptionPoll) {
			// A failure leaves the place as it was, so the subscriber only waits longer.
			if err := r.sendChanges(ctx, &q, out); err != nil && ctx.Err() == nil {
				zerolog.Ctx(ctx).Debug().Err(err).Msg("cannot read the change feed")
			}
		}
	}()
	return out, nil
}

// sendChanges sends all that is waiting, at the subscriber's pace.
func (r subscriptionResolver) sendChanges(ctx context.Context, q *store.ChangeQuery, out chan<- *model.Change) (err error) {
	if q.UpTo, err = r.Store.ChangeHead(ctx); err != nil {
		return err
	}
	for q.After < q.UpTo {
		page, next, err := r.changePage(ctx, *q, maxPage)
		if err != nil {
			return err
		}
		for i := range page.Nodes {
			select {
			case out <- &page.Nodes[i]:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		q.After = next
	}
	return nil
}

func (r connectionResolver) ChangesCursor(ctx context.Context, c *model.EntityConnection) (*string, error) {
	if c.Snapshot.Past {
		return nil, nil
	}
	sequence, err := r.Store.LastChangeShownIn(ctx, c.Snapshot.Generation)
	return new(model.ChangeCursor(sequence)), err
}
