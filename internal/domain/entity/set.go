package entity

import (
	"iter"
	"time"

	"assay/internal/domain/fact"
)

// Set is the entities that are shown at one moment.
type Set interface {
	// Moment is the time for which the figures hold.
	Moment() time.Time
	// All yields the entities by id.
	All() iter.Seq[*Entity]
	// Entity finds the entity that an id or alias names, or gives nil.
	Entity(fact.ID) *Entity
}
