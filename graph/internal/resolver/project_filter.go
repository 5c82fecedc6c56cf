package resolver

import (
	"assay/graph/internal/model"
	"assay/internal/snapshot"
)

func (c *conditions) addProjectConditions(_ *snapshot.Snapshot, f model.EntityFilter) {
	c.inRange("usdPerMillionTokens", f.UsdPerMillionTokens, model.TokenPrice)
}
