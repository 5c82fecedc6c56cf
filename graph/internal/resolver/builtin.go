package resolver

import (
	"assay/graph/internal/model"
	"assay/internal/config"
	"assay/internal/snapshot"
)

var builtin = &Resolver{Config: &config.Config{}}

func selectionOf(f model.EntityFilter) (snapshot.Selection, error) { return builtin.selectionOf(f) }
func (l listSpec) order() (snapshot.Order, error)                  { return builtin.orderOf(l) }
