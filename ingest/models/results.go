package models

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
)

// resultKey is a result without its score.
type resultKey struct {
	entity                     fact.ID
	benchmark, source, variant string
	atMs                       int64
}

func keyOf(result fact.BenchmarkResult) resultKey {
	return resultKey{result.Entity, result.Benchmark, result.Source, result.Variant, result.At.UnixMilli()}
}

func keysOf(results []fact.BenchmarkResult) map[resultKey]bool {
	keys := make(map[resultKey]bool, len(results))
	for _, result := range results {
		keys[keyOf(result)] = true
	}
	return keys
}

// resultOf keeps the board's own name as the variant, so that every result can be traced to its row.
func resultOf(entity fact.ID, row fact.BoardRow, at time.Time) fact.BenchmarkResult {
	variant := strings.TrimSuffix(row.Model, agentMark)
	return fact.BenchmarkResult{Entity: entity, At: at, Benchmark: row.Benchmark, Source: row.Source, Variant: variant, Score: row.Score}
}

// resultsOf dates the rows of all readings so that an entity's newest result, which is the one that counts, is its best run.
// A later reading only adds to what the earlier ones gave.
func resultsOf(rows []fact.BoardRow, entities map[string]fact.ID) []fact.BenchmarkResult {
	type entry struct {
		entity    fact.ID
		benchmark string
	}
	entries := map[entry]map[string][]fact.BoardRow{}
	for _, row := range rows {
		key := entry{entities[row.Model], row.Benchmark}
		if key.entity == "" {
			continue
		}
		if entries[key] == nil {
			entries[key] = map[string][]fact.BoardRow{}
		}
		entries[key][row.Source] = append(entries[key][row.Source], row)
	}
	var results []fact.BenchmarkResult
	for key, bySource := range entries {
		var histories []*history
		for _, source := range slices.Sorted(maps.Keys(bySource)) {
			histories = append(histories, historyOf(key.entity, bySource[source]))
		}
		carryBestRun(histories)
		for _, h := range histories {
			results = append(results, h.results...)
		}
	}
	return results
}

// history is one entity's results on one benchmark from one leaderboard.
type history struct {
	entity   fact.ID
	results  []fact.BenchmarkResult
	taken    map[resultKey]bool
	standing fact.BenchmarkResult // the newest, and of those the best
	best     fact.BoardRow        // of the last reading
}

func historyOf(entity fact.ID, rows []fact.BoardRow) *history {
	slices.SortFunc(rows, func(a, b fact.BoardRow) int {
		return cmp.Or(a.At.Compare(b.At), a.ResultAt().Compare(b.ResultAt()), betterRun(a, b))
	})
	h := &history{entity: entity, taken: map[resultKey]bool{}}
	for start, i := 0, 1; i <= len(rows); i++ {
		if i == len(rows) || !rows[i].At.Equal(rows[start].At) {
			h.addReading(rows[start:i])
			start = i
		}
	}
	return h
}

// addReading takes rows in the order of their runs. A run that beats no earlier one gives no result, or it would replace the better.
func (h *history) addReading(rows []fact.BoardRow) {
	h.best = slices.MinFunc(rows, betterRun)
	record := -1.0
	for _, row := range rows {
		if row.Dated() && row.Score > record || !row.Dated() && !h.best.Dated() {
			h.add(row, row.ResultAt())
		}
		record = max(record, row.Score)
	}
	// The board has changed a score, dropped a run or added one with an old date. That counts from this reading.
	if h.standing.Score != h.best.Score {
		h.add(h.best, h.best.At)
	}
}

func (h *history) add(row fact.BoardRow, at time.Time) {
	result := resultOf(h.entity, row, at)
	if h.taken[keyOf(result)] {
		return
	}
	h.taken[keyOf(result)] = true
	h.results = append(h.results, result)
	if cmp.Or(at.Compare(h.standing.At), cmp.Compare(result.Score, h.standing.Score)) > 0 {
		h.standing = result
	}
}

// carryBestRun keeps a weaker run on one leaderboard from replacing an earlier and better one on another.
func carryBestRun(histories []*history) {
	dated := slices.DeleteFunc(slices.Clone(histories), func(h *history) bool { return !h.best.Dated() })
	if len(dated) < 2 {
		return
	}
	best := slices.MinFunc(dated, func(a, b *history) int { return betterRun(a.best, b.best) })
	newest := slices.MaxFunc(dated, func(a, b *history) int { return a.standing.At.Compare(b.standing.At) })
	if newest.standing.Score < best.best.Score {
		best.add(best.best, newest.standing.At)
	}
}
