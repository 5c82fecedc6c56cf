package files

import (
	"context"

	"assay/internal/domain/benchmark"
)

const maxDefinitionBytes = 1 << 20

var benchmarkDefinitions = Kind{
	Name: "benchmark-definitions", About: "YAML that gives benchmarks a title, unit, direction and category",
	load: func(ctx context.Context, job *importJob) error {
		own, err := decodeWhole(job, maxDefinitionBytes, benchmark.Parse)
		if err != nil {
			return job.Unreadable(err)
		}
		job.Summary.Read = len(own)
		return job.Store.Facts.DefineBenchmarks(ctx, own)
	},
}
