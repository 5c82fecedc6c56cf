package entity

import "assay/internal/domain/fact"

// ProjectTraits is what discovery found out about an application or model.
type ProjectTraits struct {
	Links []fact.ID          `json:"links,omitempty"`
	Model *fact.ModelDetails `json:"model,omitempty"`
}
