package benchmark

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"sort"

	"assay/internal/domain/fact"
	"assay/scoring"
)

// Results has, by benchmark, the one result of each entrant that counts at some moment.
type Results map[string]map[fact.ID]fact.BenchmarkResult

// Set makes a result the one that counts.
func (r Results) Set(result fact.BenchmarkResult) {
	if r[result.Benchmark] == nil {
		r[result.Benchmark] = map[fact.ID]fact.BenchmarkResult{}
	}
	r[result.Benchmark][result.Entity] = result
}

// board turns a benchmark's results so that higher is better, and makes those equal that differ only by rounding.
func (r Results) board(definition Definition) scoring.Board {
	board := settleRoundings(r[definition.Name])
	if definition.Direction == Lower {
		for id, score := range board {
			board[id] = -score
		}
	}
	return board
}

// Ratings rates the entities on one category's benchmarks, or on all.
func (r Results) Ratings(catalogue Catalogue, category Category) map[string]scoring.Rating {
	var (
		names  []string
		boards []scoring.Board
	)
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if definition := catalogue.Named(name); category == Overall || definition.Category == category {
			names = append(names, name)
			boards = append(boards, r.board(definition))
		}
	}
	ratings := scoring.Rate(boards, category.MinBenchmarks())
	for id, rating := range ratings {
		own := fnv.New64a()
		for _, name := range names {
			result, entered := r[name][fact.ID(id)]
			if !entered {
				continue
			}
			_, _ = fmt.Fprintln(own, name, result.Score) // a hash takes all
			if len(r[name]) > 1 && result.At.After(rating.At) {
				rating.At = result.At
			}
		}
		rating.OwnResults = own.Sum64()
		ratings[id] = rating
	}
	return ratings
}

// MinBenchmarks is how many of the category's benchmarks a rating needs.
func (c Category) MinBenchmarks() int {
	if c == Overall {
		return scoring.MinBenchmarks
	}
	return scoring.MinInCategory
}

// Standing is an entity's place on one benchmark.
type Standing struct {
	fact.BenchmarkResult
	Definition Definition
	Merit      float64 // what results are compared by; higher is better
	Entrants   int
	Percentile *float64 // the share of the other entrants that did worse, 0 to 100; nil for a sole entrant
}

// Standings gives each entity's places, by benchmark.
func (r Results) Standings(catalogue Catalogue, ids []fact.ID) map[fact.ID][]Standing {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	standings := map[fact.ID][]Standing{}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		definition := catalogue.Named(name)
		board := r.board(definition)
		rising := slices.Sorted(maps.Values(board))
		for _, id := range ids {
			result, entered := r[name][id]
			if !entered {
				continue
			}
			standing := Standing{BenchmarkResult: result, Definition: definition, Merit: board[string(id)], Entrants: len(board)}
			if len(board) > 1 {
				standing.Percentile = new(100 * float64(sort.SearchFloat64s(rising, standing.Merit)) / float64(len(board)-1))
			}
			standings[id] = append(standings[id], standing)
		}
	}
	return standings
}
