package ingest

import (
	"assay/ingest/internal/projects"
	"assay/ingest/internal/source"
)

func projectSources(env Env) []source.Source { return projects.Sources(env) }
