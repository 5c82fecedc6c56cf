package resolver

import (
	"assay/graph/internal/model"
	"assay/internal/entity"
	"assay/internal/snapshot"
)

var evidenceGroupings = map[model.Grouping]func(*entity.Entity) []string{}

func (c *conditions) addEvidenceConditions(*snapshot.Snapshot, model.EntityFilter) {}
