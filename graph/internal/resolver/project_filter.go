package resolver

import (
	"assay/graph/internal/model"
	"assay/internal/snapshot"
)

var projectOrders = map[model.EntityOrder]snapshot.Order{}

func (c *conditions) addProjectConditions(*snapshot.Snapshot, model.EntityFilter) {}
