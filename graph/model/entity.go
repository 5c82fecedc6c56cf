// Package model holds the Go side of the schema's types. A field that is a method here needs no resolver.
package model

import (
	"strings"
	"sync"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/search"
	"assay/internal/figures/snapshot"
)

// Entity is an entity as seen in one snapshot.
type Entity struct {
	*entity.Entity
	Snapshot *snapshot.Snapshot
	siblings *siblings
}

// siblings are the entities of one list in a reply, with what has been loaded for them all.
type siblings struct {
	entities []*entity.Entity
	networks []string        // those that the list was filtered by
	results  *search.Results // nil unless the list is a search's
	loads    sync.Map
}

// Entities makes a list for a reply. What one of them loads with Batched is loaded for all.
func Entities(snap *snapshot.Snapshot, entities []*entity.Entity) []Entity {
	list, together := make([]Entity, len(entities)), &siblings{entities: entities}
	for i, e := range entities {
		list[i] = Entity{Entity: e, Snapshot: snap, siblings: together}
	}
	return list
}

// PriceOn has the prices of the list that e is in be those on some networks, given by id.
func (e *Entity) PriceOn(networks []string) { e.siblings.networks = networks }

// ListedNetworks is what PriceOn was given.
func (e *Entity) ListedNetworks() []string { return e.siblings.networks }

// One makes an entity that is in no list. Nil stays nil.
func One(snap *snapshot.Snapshot, e *entity.Entity) *Entity {
	if e == nil {
		return nil
	}
	return &Entities(snap, []*entity.Entity{e})[0]
}

// Batched calls load once per key for the whole list that e is in, so that no field costs a query per row.
// The key, of a type of the caller's own, holds the field's arguments.
func Batched[K comparable, V any](e *Entity, key K, load func([]*entity.Entity) (V, error)) (V, error) {
	once, _ := e.siblings.loads.LoadOrStore(key, sync.OnceValues(func() (V, error) { return load(e.siblings.entities) }))
	return once.(func() (V, error))()
}

// OrNull makes an unstated text null.
func OrNull[Text ~string](text Text) *string {
	if text == "" {
		return nil
	}
	return new(string(text))
}

// Texts makes plain strings of named ones.
func Texts[Text ~string](values []Text) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// StatusOf spells a status as the API does.
func StatusOf(status fact.Status) Status { return Status(strings.ToUpper(string(status))) }

func (e *Entity) ID() string           { return string(e.Entity.ID) }
func (e *Entity) Description() *string { return OrNull(e.Entity.Description) }
func (e *Entity) URL() *string         { return OrNull(e.Entity.URL) }
func (e *Entity) Version() *string     { return OrNull(e.Entity.Version) }
func (e *Entity) Provider() *string    { return OrNull(e.Entity.Provider) }
func (e *Entity) Status() Status       { return StatusOf(e.Entity.Status) }
func (e *Entity) Sources() []string    { return Texts(e.Entity.Sources) }
func (e *Entity) Aliases() []string    { return Texts(e.Entity.Aliases) }
func (e *Entity) AsOf() time.Time      { return e.Snapshot.At }

// Status is declared here, not generated, because Entity's methods need it.
type Status string
