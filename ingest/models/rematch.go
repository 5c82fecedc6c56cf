package models

import (
	"context"
	"maps"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/store/catalog"
	"assay/internal/store/facts"
)

var (
	noLongerMatched = fact.Amendment{Retract: true, Reason: "The leaderboard's name no longer matches this model."}
	matchedAgain    = fact.Amendment{Reason: "The leaderboard's name matches this model again."}
)

// rematch stores results for the fresh rows, and moves all the results of a name whose match has changed.
func (l Library) rematch(ctx context.Context, fresh []fact.BoardRow) (*Matcher, error) {
	matcher, err := l.matcher(ctx)
	if err != nil {
		return nil, err
	}
	matches, err := l.Store.Catalog.BoardMatches(ctx)
	if err != nil {
		return nil, err
	}
	var changed []catalog.BoardMatch
	from, to := map[string]fact.ID{}, map[string]fact.ID{}
	for _, last := range matches {
		if model, _ := matcher.Match(last.Name); model != last.Entity {
			from[last.Name], to[last.Name] = last.Entity, model
			changed = append(changed, catalog.BoardMatch{Name: last.Name, Entity: model})
		}
	}
	moved, err := l.Store.Catalog.BoardRows(ctx, slices.Collect(maps.Keys(to)))
	if err != nil {
		return nil, err
	}
	if _, err := facts.BenchmarkResults.Correct(ctx, l.Store.DB, resultsOf(moved, from), noLongerMatched); err != nil {
		return nil, err
	}
	if err := l.addResults(ctx, slices.Concat(resultsOf(moved, to), matcher.Results(fresh))); err != nil {
		return nil, err
	}
	// Last, so that work which was cut short is done again.
	return matcher, l.Store.Catalog.InsertBoardMatches(ctx, changed)
}

// addResults also restores those that rematch withdrew earlier, but none that an operator did.
func (l Library) addResults(ctx context.Context, results []fact.BenchmarkResult) error {
	withdrawn, err := l.Store.Catalog.ResultsWithdrawnFor(ctx, noLongerMatched.Reason)
	if err != nil {
		return err
	}
	keyOf := func(result fact.BenchmarkResult) fact.BenchmarkResult {
		result.At, result.Score = fact.Moment(result.At), 0
		return result
	}
	isWithdrawn := map[fact.BenchmarkResult]bool{}
	for _, result := range withdrawn {
		isWithdrawn[keyOf(result)] = true
	}
	restored := slices.DeleteFunc(slices.Clone(results), func(result fact.BenchmarkResult) bool { return !isWithdrawn[keyOf(result)] })
	if _, err := facts.BenchmarkResults.Correct(ctx, l.Store.DB, restored, matchedAgain); err != nil {
		return err
	}
	return facts.BenchmarkResults.Insert(ctx, l.Store.DB, results)
}

// resultsOf keeps the board's own name as the variant, so that every result can be traced to its row.
func resultsOf(rows []fact.BoardRow, models map[string]fact.ID) []fact.BenchmarkResult {
	var results []fact.BenchmarkResult
	for _, row := range rows {
		if model := models[row.Model]; model != "" {
			results = append(results, fact.BenchmarkResult{
				Entity: model, At: row.At, Benchmark: row.Benchmark, Source: row.Source, Variant: row.Model, Score: row.Score,
			})
		}
	}
	return results
}
