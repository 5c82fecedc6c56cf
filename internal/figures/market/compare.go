package market

import (
	"context"
	"maps"
	"slices"
	"time"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// MaxCompared is how many entities one comparison takes.
const MaxCompared = 10

// Comparison sets entities side by side.
type Comparison struct {
	Entities   []*entity.Entity
	Benchmarks []SharedBenchmark
	Pairs      []HeadToHead
}

// SharedBenchmark is one that at least two of the entities have entered.
type SharedBenchmark struct {
	Name       string
	Definition benchmark.Definition
	Results    []*benchmark.Standing // in the order of the entities; nil for one without a result
}

// HeadToHead counts the outcomes on the benchmarks that both have entered.
type HeadToHead struct {
	A, B               *entity.Entity
	WinsA, WinsB, Ties int
}

// Compare sets the entities' results at t side by side.
func (m Market) Compare(ctx context.Context, entities []*entity.Entity, t time.Time) (Comparison, error) {
	ids := make([]fact.ID, len(entities))
	for i, e := range entities {
		ids[i] = e.ID
	}
	standings, err := m.Deriver.Standings(ctx, ids, t)
	if err != nil {
		return Comparison{}, err
	}
	results := map[string][]*benchmark.Standing{}
	entrants := map[string]int{}
	definitions := map[string]benchmark.Definition{}
	for i, id := range ids {
		for _, standing := range standings[id] {
			entrants[standing.Benchmark]++
			definitions[standing.Benchmark] = standing.Definition
			if results[standing.Benchmark] == nil {
				results[standing.Benchmark] = make([]*benchmark.Standing, len(ids))
			}
			results[standing.Benchmark][i] = &standing
		}
	}
	c := Comparison{Entities: entities}
	for _, name := range slices.Sorted(maps.Keys(results)) {
		if entrants[name] > 1 {
			c.Benchmarks = append(c.Benchmarks, SharedBenchmark{Name: name, Definition: definitions[name], Results: results[name]})
		}
	}
	for a := range entities {
		for b := a + 1; b < len(entities); b++ {
			c.Pairs = append(c.Pairs, c.headToHead(a, b))
		}
	}
	return c, nil
}

func (c Comparison) headToHead(a, b int) HeadToHead {
	pair := HeadToHead{A: c.Entities[a], B: c.Entities[b]}
	for _, shared := range c.Benchmarks {
		switch first, second := shared.Results[a], shared.Results[b]; {
		case first == nil || second == nil:
		case first.Merit > second.Merit:
			pair.WinsA++
		case first.Merit < second.Merit:
			pair.WinsB++
		default:
			pair.Ties++
		}
	}
	return pair
}
