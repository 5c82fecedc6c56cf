package entity

import (
	"strings"

	"assay/internal/domain/fact"
)

// OwnName is the part of an id that its publisher chose to describe it: what follows the namespace, owner or host.
// A namespace such as io.github says nothing of what a server does.
func OwnName(id fact.ID) string {
	name := id.Name()
	if id.Kind() == fact.X402Service {
		_, name, _ = strings.Cut(name, "://")
	}
	if _, own, found := strings.Cut(name, "/"); found {
		return own
	}
	if id.Kind() == fact.X402Service {
		return ""
	}
	return name
}

// Title is the entity's name, or empty if that only repeats its id.
func (e *Entity) Title() string {
	if e.Name == string(e.ID) || e.Name == e.ID.Name() {
		return ""
	}
	return e.Name
}
