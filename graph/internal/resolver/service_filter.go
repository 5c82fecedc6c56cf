package resolver

import (
	"assay/graph/internal/model"
	"assay/internal/entity"
	"assay/internal/snapshot"
)

var serviceOrders = map[model.EntityOrder]snapshot.Order{}

var serviceGroupings = map[model.Grouping]func(*entity.Entity) []string{}

func (c *conditions) addServiceConditions(*snapshot.Snapshot, model.EntityFilter) {}
