package ingest

import "assay/ingest/internal/source"

func projectSources(Env) []source.Source { return nil }
