package resolver

import (
	"context"
	"slices"
	"time"

	"assay/graph/model"
	"assay/internal/curate/correction"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
)

func (r queryResolver) Entity(ctx context.Context, text string, asOf *time.Time) (*model.Entity, error) {
	id, err := parseID(text)
	if err != nil {
		return nil, err
	}
	snap, err := r.snapshotFor(ctx, []fact.ID{id}, asOf)
	if err != nil {
		return nil, err
	}
	return model.One(snap, snap.Entity(id)), nil
}

func (r queryResolver) EntitiesByID(ctx context.Context, texts []string, asOf *time.Time) ([]*model.Entity, error) {
	err := atMost("the number of ids", len(texts), maxPage)
	ids := make([]fact.ID, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		ids[i], err = parseID(texts[i])
	}
	if err != nil {
		return nil, err
	}
	snap, err := r.snapshotFor(ctx, ids, asOf)
	if err != nil {
		return nil, err
	}
	return listedTogether(snap, convertAll(ids, snap.Entity)), nil
}

// The fields that set an entity beside all the others, by the sort of entity that has them.
var (
	comparingScored   = []string{"rank", "rankChange", "ratings"}
	comparingServices = []string{"providerWide"}
)

// snapshotFor is snapshotAt for a field that gives the entities with some ids. Where nothing below it needs any other, only those are computed.
func (r *Resolver) snapshotFor(ctx context.Context, ids []fact.ID, asOf *time.Time) (*snapshot.Snapshot, error) {
	if asOf == nil {
		return r.snapshotAt(ctx, nil)
	}
	selected := selectionIn(ctx)
	ofScored, ofServices := selected.hasAnywhere(comparingScored), selected.hasAnywhere(comparingServices)
	if slices.ContainsFunc(ids, func(id fact.ID) bool { return id.Kind().Scored() && ofScored || !id.Kind().Scored() && ofServices }) {
		return r.snapshotAt(ctx, asOf)
	}
	if err := checkMoment("asOf", *asOf); err != nil {
		return nil, err
	}
	return r.Snapshots.SomeAt(ctx, ids, *asOf)
}

// idsOf lists the entities' own ids.
func idsOf(entities []*entity.Entity) []fact.ID {
	ids := make([]fact.ID, len(entities))
	for i, e := range entities {
		ids[i] = e.ID
	}
	return ids
}

// storedIDsOf lists the entities' ids and their aliases.
func storedIDsOf(entities []*entity.Entity) []fact.ID {
	var ids []fact.ID
	for _, e := range entities {
		ids = append(ids, e.StoredIDs()...)
	}
	return ids
}

func (r entityResolver) Corrections(ctx context.Context, e *model.Entity, first *int) ([]model.Correction, error) {
	size, err := pageSize(first, maxPage)
	if err != nil || !e.Corrected {
		return []model.Correction{}, err
	}
	type key struct{ size int }
	byEntity, err := model.Batched(e, key{size}, func(entities []*entity.Entity) (map[fact.ID][]model.Correction, error) {
		corrections, err := r.Store.Facts.Corrections(ctx, storedIDsOf(entities), e.Snapshot.At, size)
		byEntity := map[fact.ID][]model.Correction{}
		for _, c := range corrections {
			owner := e.Snapshot.Row(c.Entity).ID
			byEntity[owner] = append(byEntity[owner], model.Correction{
				Fact: c.Fact, FactAt: c.At, Key: c.KeyParts, Retracted: c.Retract, Reason: c.Reason, MadeAt: fact.Moment(c.StoredAt),
				Added: c.Adds(), Changes: correction.Changes(c),
			})
		}
		return byEntity, err
	})
	corrections := byEntity[e.Entity.ID]
	return slices.Clip(corrections[:min(size, len(corrections))]), err
}

// listedTogether makes entities that load their fields in one batch. Nil stays nil.
func listedTogether(snap *snapshot.Snapshot, entities []*entity.Entity) []*model.Entity {
	var distinct []*entity.Entity
	places := map[fact.ID]int{}
	for _, e := range entities {
		if e == nil {
			continue
		}
		if _, seen := places[e.ID]; !seen {
			places[e.ID], distinct = len(distinct), append(distinct, e)
		}
	}
	list := model.Entities(snap, distinct)
	return convertAll(entities, func(e *entity.Entity) *model.Entity {
		if e == nil {
			return nil
		}
		return &list[places[e.ID]]
	})
}
