package ingest

import "assay/ingest/internal/source"

func serviceSources(Env) []source.Source { return nil }
