// Package derive computes entities from facts, for any moment. It writes nothing.
package derive

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/platform/fair"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
)

// Deriver is the one computation behind both the present and `asOf`.
type Deriver struct {
	Store *store.Store
	// Republish gives x402 services the descriptions that their lists have. It holds for every moment, so that turning it off hides them all.
	Republish bool
}

// All derives every id that has a fact at or before t, and hands them over a batch at a time.
func (d Deriver) All(ctx context.Context, t time.Time, emit func([]*entity.Entity) error) error {
	return d.deriveKnown(ctx, t, generations.Store.AllKnownIDs, emit)
}

// Scored is All for the applications and models alone, their aliases included.
func (d Deriver) Scored(ctx context.Context, t time.Time, emit func([]*entity.Entity) error) error {
	return d.deriveKnown(ctx, t, generations.Store.KnownProjectIDs, emit)
}

type idLister func(generations.Store, context.Context, time.Time) ([]generations.KnownID, error)

func (d Deriver) deriveKnown(ctx context.Context, t time.Time, list idLister, emit func([]*entity.Entity) error) error {
	d.Store = d.Store.ForComputation(ctx)
	var (
		knownIDs []generations.KnownID
		common   sharedInputs
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		knownIDs, err = list(d.Store.Generations, groupCtx, t)
		return err
	})
	group.Go(func() error {
		known, err := d.AliasesAt(groupCtx, t)
		if err == nil {
			common, err = d.sharedInputsAt(groupCtx, t, known)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	release, err := wholeComputations.acquire(ctx, len(knownIDs))
	if err != nil {
		return err
	}
	defer release()
	CountEntities(ctx, len(knownIDs))
	if len(knownIDs) > smallWork { // others wait for its slot, so its queries must not queue behind the rest of its caller's
		ctx = fair.WithCaller(ctx, fair.Caller{})
	}
	return complete(ctx, common, identify(knownIDs, common.aliases), emit)
}

// Some derives the ids, and the entities that they are aliases of. An id without facts comes back Absent.
func (d Deriver) Some(ctx context.Context, ids []fact.ID, t time.Time, emit func([]*entity.Entity) error) error {
	if !slices.ContainsFunc(ids, func(id fact.ID) bool { return id.Kind().Scored() }) { // a service has no alias
		return d.SomeWithAliases(ctx, ids, t, Aliases{}, emit)
	}
	known, err := d.AliasesAt(ctx, t)
	if err != nil {
		return err
	}
	return d.SomeWithAliases(ctx, ids, t, known, emit)
}

// SomeWithAliases is Some, for a caller that already has the aliases in force at t.
func (d Deriver) SomeWithAliases(ctx context.Context, ids []fact.ID, t time.Time, known Aliases, emit func([]*entity.Entity) error) error {
	d.Store = d.Store.ForComputation(ctx)
	ids = slices.Compact(slices.Sorted(slices.Values(known.withRelatives(ids))))
	var (
		knownIDs []generations.KnownID
		common   sharedInputs
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		knownIDs, err = d.Store.Generations.KnownIDs(groupCtx, ids, t)
		return err
	})
	group.Go(func() (err error) {
		if common, err = d.sharedInputsAt(groupCtx, t, known); err == nil {
			_, _, err = d.Store.DB.CorrectedEntities() // which every read would wait for
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	entities := slices.Collect(identify(knownIDs, known))
	found := make(map[fact.ID]bool, len(entities))
	for _, e := range entities {
		found[e.ID] = true
	}
	for _, id := range ids {
		if !found[id] {
			entities = append(entities, &entity.Entity{ID: id, Kind: id.Kind(), Absent: true})
		}
	}
	return complete(ctx, common, slices.Values(entities), emit)
}

// identify turns ids with facts into entities, with the facts of an alias counting for its target. It makes each only when it is asked for.
func identify(knownIDs []generations.KnownID, known Aliases) iter.Seq[*entity.Entity] {
	return func(yield func(*entity.Entity) bool) {
		renamed := map[fact.ID]*entity.Entity{} // they come last, once each of their ids has been seen
		for _, knownID := range knownIDs {
			id := known.Resolve(knownID.Entity)
			if id != knownID.Entity && !yield(&entity.Entity{ID: knownID.Entity, Kind: id.Kind(), AliasOf: id}) {
				return
			}
			e := &entity.Entity{ID: id, Kind: id.Kind(), Aliases: known.of[id], FirstSeenAt: knownID.FirstAt, Corrected: knownID.Corrected}
			if other := renamed[id]; other != nil {
				e.FirstSeenAt = slices.MinFunc([]time.Time{e.FirstSeenAt, other.FirstSeenAt}, time.Time.Compare)
				e.Corrected = e.Corrected || other.Corrected
			}
			if e.Aliases != nil {
				renamed[id] = e
			} else if !yield(e) {
				return
			}
		}
		for _, id := range clickhouse.InDiskOrder(slices.Collect(maps.Keys(renamed))) {
			if !yield(renamed[id]) {
				return
			}
		}
	}
}
