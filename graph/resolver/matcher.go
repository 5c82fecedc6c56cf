package resolver

import (
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/row"
)

// Matcher gives a test of one entity, shown or not, against a filter, for the alerts. It needs only the Resolver's Config.
func (r *Resolver) Matcher(filter model.EntityFilter) (func(*entity.Entity) bool, error) {
	picked, err := r.filterOf(filter)
	return func(e *entity.Entity) bool { return picked.Fits(row.Of(e)) }, err
}
