package models

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

// counting is the score that counts at a moment: the newest, and of those the best. It is -1 before the first.
func counting(results []fact.BenchmarkResult, at time.Time) float64 {
	stands := fact.BenchmarkResult{Score: -1}
	for _, result := range results {
		if !result.At.After(at) && cmp.Or(result.At.Compare(stands.At), cmp.Compare(result.Score, stands.Score)) > 0 {
			stands = result
		}
	}
	return stands.Score
}

func TestAtAPastMomentTheBestRunUntilThenCounts(t *testing.T) {
	run := func(source, name, date string, score float64) fact.BoardRow {
		return fact.BoardRow{Source: source, Benchmark: "x", Model: name, At: readAt, RunAt: on(date), Score: score}
	}
	results := resultsOf([]fact.BoardRow{
		run("one", "medium", "2025-01-01", 5), run("one", "high", "2025-03-01", 8), run("one", "low", "2025-05-01", 2), run("two", "low", "2025-07-01", 3),
	}, map[string]fact.ID{"low": "m", "medium": "m", "high": "m"})
	for date, want := range map[string]float64{"2024-12-31": -1, "2025-02-01": 5, "2025-03-01": 8, "2025-06-01": 8, "2025-08-01": 8} {
		require.InDelta(t, want, counting(results, on(date)), 0, date)
	}
}

func TestAfterEveryReadingItsBestRunCountsAndNothingStoredChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	entities := map[string]fact.ID{"0": "m", "1": "m", "2": "m"}
	for range 500 {
		var rows []fact.BoardRow
		var stored []fact.BenchmarkResult
		for reading := range 4 {
			at, best := readAt.AddDate(0, 0, reading), 0.0
			for _, name := range random.Perm(3)[:1+random.IntN(3)] {
				row := fact.BoardRow{Model: fmt.Sprint(name), At: at, Score: float64(random.IntN(4))}
				if random.IntN(4) > 0 {
					row.RunAt = readAt.AddDate(0, 0, random.IntN(6)-3).Add(time.Hour)
				}
				rows, best = append(rows, row), max(best, row.Score)
			}
			results := resultsOf(slices.Clone(rows), entities)
			require.Subset(t, results, stored)
			require.InDelta(t, best, counting(results, at), 0, rows)
			stored = results
		}
	}
}
