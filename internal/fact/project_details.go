package fact

import "time"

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
