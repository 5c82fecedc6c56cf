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

// batchSize bounds the memory that one computation takes, here and in ClickHouse.
const batchSize = 20_000

// Deriver is the one computation behind both the present and `asOf`.
type Deriver struct {
	Store *store.Store
}

// batch is some entities that exist at one moment, while they are being filled in.
type batch struct {
	at       time.Time
	aliases  aliases
	entities []*entity.Entity
	// records has the listing in force of each source's each record, by entity, newest first. It includes those of aliases.
	records map[fact.ID][]fact.Listing
	// listings has the one record that stands for each source, by entity, in the sources' order of precedence.
	listings map[fact.ID][]fact.Listing
}

// ids lists the batch's entities that fit.
func (b *batch) ids(fits func(*entity.Entity) bool) []fact.ID {
	var ids []fact.ID
	for _, e := range b.entities {
		if fits(e) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func isScored(e *entity.Entity) bool   { return e.Kind.Scored() }
func isMeasured(e *entity.Entity) bool { return !e.Kind.Scored() }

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
	var known aliases
	if slices.ContainsFunc(ids, func(id fact.ID) bool { return id.Kind().Scored() }) {
		var err error
		if known, err = loadAliases(ctx, d.Store, t); err != nil {
			return err
		}
	}
	ids = known.withRelatives(ids)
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

func (d Deriver) complete(ctx context.Context, t time.Time, known aliases, entities []*entity.Entity, emit func([]*entity.Entity) error) error {
	steps := []func(context.Context, *batch) error{
		d.addProfiles, d.addWindows, d.addScores, d.addServiceTraits, d.addProjectTraits, d.addEvidenceTraits,
	}
	for chunk := range slices.Chunk(entities, batchSize) {
		b := &batch{at: t, aliases: known}
		b.entities = slices.DeleteFunc(slices.Clone(chunk), func(e *entity.Entity) bool { return !e.Exists() })
		for _, step := range steps {
			if err := step(ctx, b); err != nil {
				return err
			}
		}
		for _, e := range b.entities {
			e.SearchText = searchText(e, b.listings[e.ID])
		}
		if err := emit(slices.Clone(chunk)); err != nil {
			return err
		}
		clear(chunk)
	}
	return nil
}

func (d Deriver) addWindows(ctx context.Context, b *batch) error {
	windows, err := d.Store.Windows(ctx, b.ids(isMeasured), b.at)
	if err != nil {
		return err
	}
	for _, e := range b.entities {
		if e.Window = windows[e.ID]; e.Window == nil && isMeasured(e) {
			e.Window = &entity.Window{Health: entity.Unchecked}
		}
	}
	return nil
}
