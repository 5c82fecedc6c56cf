// Package derive computes entities from facts, for any moment, and keeps the derived tables current.
package derive

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/platform/fair"
	"assay/internal/store"
	"assay/internal/store/generations"
)

// Deriver is the one computation behind both the present and `asOf`.
type Deriver struct {
	Store *store.Store
}

// All derives every id that has a fact at or before t, and hands them over a batch at a time.
func (d Deriver) All(ctx context.Context, t time.Time, emit func([]*entity.Entity) error) error {
	return d.sighted(ctx, t, generations.Store.AllSightings, emit)
}

// Scored derives the applications and models alone, their aliases included.
func (d Deriver) Scored(ctx context.Context, t time.Time) (entities []*entity.Entity, err error) {
	err = d.sighted(ctx, t, generations.Store.ProjectSightings, func(batch []*entity.Entity) error {
		entities = append(entities, batch...)
		return nil
	})
	return entities, err
}

type sighter func(generations.Store, context.Context, time.Time) ([]generations.Sighting, error)

func (d Deriver) sighted(ctx context.Context, t time.Time, sight sighter, emit func([]*entity.Entity) error) error {
	d.Store = d.Store.ForComputation(ctx)
	var (
		sightings []generations.Sighting
		common    setting
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		sightings, err = sight(d.Store.Generations, groupCtx, t)
		return err
	})
	group.Go(func() error {
		known, err := loadAliases(groupCtx, d.Store, t)
		if err == nil {
			common, err = d.settingAt(groupCtx, t, known)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	leave, err := wholeComputations.take(ctx, len(sightings))
	if err != nil {
		return err
	}
	defer leave()
	CountEntities(ctx, len(sightings))
	if len(sightings) > smallWork { // others wait for its place, so its queries must not queue behind the rest of its caller's
		ctx = fair.WithCaller(ctx, fair.Caller{})
	}
	return complete(ctx, common, identify(sightings, common.aliases), emit)
}

// Some derives the ids, and the entities that they are aliases of. An id without facts comes back Absent.
func (d Deriver) Some(ctx context.Context, ids []fact.ID, t time.Time, emit func([]*entity.Entity) error) error {
	known, err := loadAliases(ctx, d.Store, t)
	if err != nil {
		return err
	}
	return d.some(ctx, ids, t, known, emit)
}

func (d Deriver) some(ctx context.Context, ids []fact.ID, t time.Time, known aliases, emit func([]*entity.Entity) error) error {
	d.Store = d.Store.ForComputation(ctx)
	ids = slices.Compact(slices.Sorted(slices.Values(known.withRelatives(ids))))
	sightings, err := d.Store.Generations.Sightings(ctx, ids, t)
	if err != nil {
		return err
	}
	entities := identify(sightings, known)
	found := make(map[fact.ID]bool, len(entities))
	for _, e := range entities {
		found[e.ID] = true
	}
	for _, id := range ids {
		if !found[id] {
			entities = append(entities, &entity.Entity{ID: id, Kind: id.Kind(), Absent: true})
		}
	}
	common, err := d.settingAt(ctx, t, known)
	if err != nil {
		return err
	}
	return complete(ctx, common, entities, emit)
}

// identify turns ids with facts into entities, with the facts of an alias counting for its target.
func identify(sightings []generations.Sighting, known aliases) []*entity.Entity {
	entities := make([]*entity.Entity, 0, len(sightings))
	renamed := map[fact.ID]*entity.Entity{} // the others are sighted once
	for _, sighting := range sightings {
		id := known.resolve(sighting.Entity)
		if id != sighting.Entity {
			entities = append(entities, &entity.Entity{ID: sighting.Entity, Kind: id.Kind(), AliasOf: id})
		}
		e := renamed[id]
		if e == nil {
			e = &entity.Entity{ID: id, Kind: id.Kind(), Aliases: known.of[id], FirstSeenAt: sighting.FirstAt}
			if entities = append(entities, e); e.Aliases != nil {
				renamed[id] = e
			}
		}
		if sighting.FirstAt.Before(e.FirstSeenAt) {
			e.FirstSeenAt = sighting.FirstAt
		}
		e.Corrected = e.Corrected || sighting.Corrected
	}
	return entities
}
