// Package entity defines what is derived about an entity for one moment.
package entity

import (
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
)

// Entity is all that lists, filters and look-ups need of one id. Once derived it is never changed.
type Entity struct {
	ID   fact.ID
	Kind fact.Kind

	Absent  bool      // the id has no fact in force; the other fields are empty
	AliasOf fact.ID   // the id stands for this other entity; the other fields are empty
	Aliases []fact.ID // ids that stand for this one

	Name        string
	Description string
	URL         string
	Version     string
	Status      fact.Status
	Tags        []string // sorted
	Provider    string
	Sources     []fact.Source
	FirstSeenAt time.Time
	Corrected   bool
	SearchText  string // in lower case, and never shown
	UnshownText string // the end of SearchText, which no other field has

	Traits
	Scorecard *Scorecard // for the scored kinds
	Window    *Window    // for the measured kinds
}

// Traits are what only some entities have. They are stored as JSON.
type Traits struct {
	Service  *ServiceTraits  `json:"service,omitempty"`
	Project  *ProjectTraits  `json:"project,omitempty"`
	Evidence *EvidenceTraits `json:"evidence,omitempty"`
	Tools    *ToolTraits     `json:"tools,omitempty"`
}

// Exists is false for an alias and for an id without facts.
func (e *Entity) Exists() bool { return !e.Absent && e.AliasOf == "" }

// Shown is whether the API and pages show the entity.
func (e *Entity) Shown() bool { return e.Exists() && e.Status != fact.Deleted }

// Reviewed is true when an operator listed the entity, and false when it was only discovered.
func (e *Entity) Reviewed() bool { return slices.ContainsFunc(e.Sources, fact.Source.Reviewed) }

// HasTag tells whether the entity has the tag, given in lower case.
func (e *Entity) HasTag(tag string) bool {
	_, found := slices.BinarySearch(e.Tags, tag)
	return found
}

// SetSearchText has searches match the entity's ids, name, description and tags, and a further text.
func (e *Entity) SetSearchText(unshown string) {
	unshown = strings.ToLower(unshown)
	texts := append(make([]string, 0, 16), string(e.ID))
	for _, id := range e.Aliases {
		texts = append(texts, string(id))
	}
	texts = slices.Compact(append(append(texts, e.Name, e.Description), e.Tags...))
	e.SearchText = strings.ToLower(strings.Join(append(texts, unshown), "\n"))
	e.UnshownText = e.SearchText[len(e.SearchText)-len(unshown):]
}

// StoredIDs lists the ids under which the entity's facts are stored, its own first.
func (e *Entity) StoredIDs() []fact.ID { return append([]fact.ID{e.ID}, e.Aliases...) }
