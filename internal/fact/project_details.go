package fact

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"
)

// ProjectDetails is what discovery states about applications and models.
type ProjectDetails struct {
	Links []ID          `json:"links,omitempty"` // its repository, packages, Hugging Face model and MCP listings
	Model *ModelDetails `json:"model,omitempty"`
}

// ModelDetails is a model's entry in a catalogue.
type ModelDetails struct {
	Slug             string    `json:"slug,omitempty"` // the catalogue's permanent name, often with a date
	ReleasedAt       time.Time `json:"releasedAt,omitzero"`
	ContextLength    *int      `json:"contextLength,omitempty"`
	InputModalities  []string  `json:"inputModalities,omitempty"`
	OutputModalities []string  `json:"outputModalities,omitempty"`
	InputPrice       *float64  `json:"inputPrice,omitempty"` // USD per million tokens
	OutputPrice      *float64  `json:"outputPrice,omitempty"`
	Variants         []string  `json:"variants,omitempty"` // the catalogue's other ids for it
}

// SameListing tells whether two listings say the same, whatever their dates.
func SameListing(a, b Listing) bool {
	detailsA, errA := json.Marshal(a.Details)
	detailsB, errB := json.Marshal(b.Details)
	return errA == nil && errB == nil && bytes.Equal(detailsA, detailsB) && slices.Equal(a.Tags, b.Tags) &&
		a.Name == b.Name && a.Description == b.Description && a.URL == b.URL && a.Version == b.Version && a.Status == b.Status
}
