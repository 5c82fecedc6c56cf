// Package derive computes entities from facts, for any moment, and keeps the derived tables current.
package derive

import (
	"context"
	"slices"
	"time"

	"assay/internal/entity"
	"assay/internal/fact"
	"assay/internal/store"
)

// Deriver is the one computation behind both the present and `asOf`.
type Deriver struct {
	Store *store.Store
}

// All derives every id that has a fact at or before t, and hands them over a batch at a time.
func (d Deriver) All(ctx context.Context, t time.Time, emit func([]*entity.Entity) error) error {
	sightings, err := d.Store.AllSightings(ctx, t)
	if err != nil {
		return err
	}
	known, err := loadAliases(ctx, d.Store, t)
	if err != nil {
		return err
	}
	return d.complete(ctx, t, known, identify(sightings, known), emit)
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
	ids = slices.Compact(slices.Sorted(slices.Values(known.withRelatives(ids))))
	sightings, err := d.Store.Sightings(ctx, ids, t)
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
	return d.complete(ctx, t, known, entities, emit)
}

// identify turns ids with facts into entities, with the facts of an alias counting for its target.
func identify(sightings []store.Sighting, known aliases) []*entity.Entity {
	var entities []*entity.Entity
	byID := make(map[fact.ID]*entity.Entity, len(sightings))
	for _, sighting := range sightings {
		id := known.resolve(sighting.Entity)
		if id != sighting.Entity {
			entities = append(entities, &entity.Entity{ID: sighting.Entity, Kind: id.Kind(), AliasOf: id})
		}
		e := byID[id]
		if e == nil {
			e = &entity.Entity{ID: id, Kind: id.Kind(), Aliases: known.of[id], FirstSeenAt: sighting.FirstAt}
			byID[id], entities = e, append(entities, e)
		}
		if sighting.FirstAt.Before(e.FirstSeenAt) {
			e.FirstSeenAt = sighting.FirstAt
		}
		e.Corrected = e.Corrected || sighting.Corrected
	}
	return entities
}
