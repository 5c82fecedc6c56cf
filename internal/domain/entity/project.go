package entity

import (
	"math"
	"slices"

	"assay/internal/domain/fact"
)

// ProjectTraits is what discovery found out about an application or model.
type ProjectTraits struct {
	Links []fact.ID          `json:"links,omitempty"`
	Model *fact.ModelDetails `json:"model,omitempty"`
}

// TokenPrice is a model's price in US dollars per million tokens, input and output averaged. It is the price that its
// listing shows, which does not expire. Only a model whose listing has no details takes it from its readings.
func (e *Entity) TokenPrice() *float64 {
	if e.Project != nil && e.Project.Model != nil {
		model := e.Project.Model
		if model.InputPrice == nil || model.OutputPrice == nil {
			return nil
		}
		// Rounded, so that the mean of 0.1 and 0.2 is within a limit of 0.15.
		return new(math.Round((*model.InputPrice+*model.OutputPrice)/2*1e9) / 1e9)
	}
	if e.Scorecard == nil {
		return nil
	}
	return e.Scorecard.Input("openrouter_price_blended")
}

// Packages lists the npm and PyPI packages that are said to hold the entity's code.
func (e *Entity) Packages() []fact.ID {
	switch {
	case e.Service != nil:
		return e.Service.Packages
	case e.Project != nil:
		return slices.DeleteFunc(slices.Clone(e.Project.Links), func(id fact.ID) bool { return !id.IsPackage() })
	}
	return nil
}
