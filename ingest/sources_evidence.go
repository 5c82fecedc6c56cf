package ingest

import "assay/ingest/internal/source"

func evidenceSources(Env) []source.Source { return nil }
