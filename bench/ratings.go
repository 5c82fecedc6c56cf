package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"

	"assay/bench/internal/program"
	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
)

const ratedModels, ratedBenchmarks = 2000, 100

// measureRatings gives the CPU time of fitting simulated results, which is the same work at every size.
// Real models enter about a tenth of the benchmarks.
func (s *testbed) measureRatings(context.Context) error {
	self := program.Process(os.Getpid())
	for _, share := range []float64{0.1, 1} {
		results, catalogue := simulatedResults(share)
		for _, fit := range []struct {
			name       string
			categories []benchmark.Category
		}{{"overall", []benchmark.Category{benchmark.Overall}}, {"in all 8 categories", benchmark.Categories}} {
			before, err := self.CPU()
			for _, category := range fit.categories {
				if len(results.Ratings(catalogue, category)) == 0 {
					return fmt.Errorf("no model was rated %s", fit.name)
				}
			}
			after, afterErr := self.CPU()
			if err := errors.Join(err, afterErr); err != nil {
				return err
			}
			work := fmt.Sprintf("CPU time to rate %d models %s, each on %.0f%% of %d benchmarks", ratedModels, fit.name, 100*share, ratedBenchmarks)
			s.results.state(work, seconds, (after - before).Seconds())
		}
	}
	return nil
}

func simulatedResults(share float64) (benchmark.Results, benchmark.Catalogue) {
	catalogue := benchmark.Catalogue{}
	for i := range ratedBenchmarks {
		name := fmt.Sprint("benchmark-", i)
		catalogue[name] = benchmark.Definition{Name: name, Direction: benchmark.Higher, Category: benchmark.Categories[i%len(benchmark.Categories)]}
	}
	random, results, definitions := rand.New(rand.NewPCG(1, 1)), benchmark.Results{}, catalogue.Definitions()
	for i := range ratedModels {
		id, strength := fact.ID(fmt.Sprint("model:simulated/", i)), random.NormFloat64()
		for _, definition := range definitions {
			if random.Float64() < share {
				results.Set(fact.BenchmarkResult{Entity: id, Benchmark: definition.Name, Source: "simulated", Score: 50 + 10*strength + 3*random.NormFloat64()})
			}
		}
	}
	return results, catalogue
}
