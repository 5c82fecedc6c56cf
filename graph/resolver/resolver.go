// Package resolver answers the fields that take more than a look at an entity.
package resolver

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	"assay/graph/apierror"
	"assay/graph/generated"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/directory"
	"assay/internal/figures/snapshot"
	"assay/internal/publish/feed"
	"assay/internal/store"
)

// maxPage is the most items that one list field gives.
const maxPage = 500

// Within these, ClickHouse's dates can hold a moment and the months that it looks back on.
var earliestMoment, latestMoment = time.Date(1971, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)

// Resolver is the root of all resolvers, and holds what they use.
type Resolver struct {
	Store     *store.Store
	Redis     *redis.Client
	Deriver   derive.Deriver
	Snapshots *snapshot.Loader
	Feed      *feed.Follower       // made by the API
	Directory *directory.Directory // made by the API
	Clock     clockwork.Clock
	Config    *config.Config
	Demo      bool
	Importer  Importer
	Sources   []Source
}

type (
	queryResolver    struct{ *Resolver }
	mutationResolver struct{ *Resolver }
	entityResolver   struct{ *Resolver }
)

func (r *Resolver) Query() generated.QueryResolver       { return queryResolver{r} }
func (r *Resolver) Mutation() generated.MutationResolver { return mutationResolver{r} }
func (r *Resolver) Entity() generated.EntityResolver     { return entityResolver{r} }

func (r queryResolver) Simulated(context.Context) (bool, error) { return r.Demo, nil }

// snapshotAt is the current snapshot for a nil asOf.
func (r *Resolver) snapshotAt(ctx context.Context, asOf *time.Time) (*snapshot.Snapshot, error) {
	if asOf == nil {
		return r.Snapshots.CurrentIn(ctx)
	}
	if err := checkMoment("asOf", *asOf); err != nil {
		return nil, err
	}
	return r.Snapshots.At(ctx, *asOf)
}

func checkMoment(argument string, t time.Time) error {
	if t.Before(earliestMoment) || !t.Before(latestMoment) {
		return apierror.New(apierror.BadInput, "%s must be in the years %d to %d", argument, earliestMoment.Year(), latestMoment.Year()-1)
	}
	return nil
}

func parseID(text string) (fact.ID, error) {
	id, err := fact.ParseID(text)
	if err != nil {
		return "", apierror.New(apierror.BadInput, "%v", err)
	}
	return id, nil
}

// pageSize checks a `first` argument. An explicit null means the usual 25.
func pageSize(first *int, most int) (int, error) {
	size := valueOr(first, min(25, most))
	if size < 0 {
		return 0, apierror.New(apierror.BadInput, "first must not be negative")
	}
	return size, atMost("first", size, most)
}

func atMost(what string, count, most int) error {
	if count > most {
		return apierror.New(apierror.LimitExceeded, "%s is %d, and the limit is %d", what, count, most)
	}
	return nil
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

func convertAll[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

func asInt[N uint16 | uint32](number *N) *int {
	if number == nil {
		return nil
	}
	return new(int(*number))
}
