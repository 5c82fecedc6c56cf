package resolver

import (
	"assay/graph/model"
	"assay/internal/domain/entity"
)

// Matcher gives a test of one entity against a filter, for the alerts. It needs only the Resolver's Config.
func (r *Resolver) Matcher(filter model.EntityFilter) (func(*entity.Entity) bool, error) {
	selection, err := r.selectionOf(filter)
	return func(e *entity.Entity) bool {
		for _, meets := range selection.Conditions {
			if !meets(e) {
				return false
			}
		}
		return selection.Kind == "" || e.Kind == selection.Kind
	}, err
}
