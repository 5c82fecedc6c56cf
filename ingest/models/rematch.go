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
	outdone         = fact.Amendment{Retract: true, Reason: "Another of the leaderboard's runs now stands for this model."}
	matchedAgain    = fact.Amendment{Reason: "The leaderboard's name matches this model again."}
)

// matching is the entity of every name on a board, as it was stored and as it is now.
type matching struct {
	before, after map[string]fact.ID
	changes       []catalog.BoardMatch
	moved         map[fact.ID]bool // the entities that gain or lose a name
}

func newMatching(stored []catalog.BoardMatch, matcher *Matcher) matching {
	m := matching{before: map[string]fact.ID{}, after: map[string]fact.ID{}, moved: map[fact.ID]bool{}}
	for _, last := range stored {
		entity, _ := matcher.Match(last.Name)
		m.before[last.Name], m.after[last.Name] = last.Entity, entity
		if entity != last.Entity {
			m.changes = append(m.changes, catalog.BoardMatch{Name: last.Name, Entity: entity})
			m.moved[entity], m.moved[last.Entity] = true, true
		}
	}
	delete(m.moved, "")
	return m
}

// rematch stores results for the fresh rows, and moves all the results of a name whose match has changed.
func (l Library) rematch(ctx context.Context, fresh []fact.BoardRow) (*Matcher, error) {
	matcher, err := l.Matcher(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := l.Store.Catalog.BoardMatches(ctx)
	if err != nil {
		return nil, err
	}
	m := newMatching(stored, matcher)
	rows, entities, err := l.affectedRows(ctx, m, fresh)
	if err != nil || len(entities) == 0 {
		return matcher, err
	}
	inForce, err := l.Store.Catalog.ResultsOf(ctx, entities)
	if err != nil {
		return nil, err
	}
	wanted := resultsOf(rows, m.after)
	if err := l.retractMoved(ctx, m, rows, inForce, wanted); err != nil {
		return nil, err
	}
	if err := facts.Listings.Insert(ctx, l.Store.DB, matcher.retiredListings(wanted)); err != nil {
		return nil, err
	}
	// Storing an old result again would have the history of scores written again from its day on.
	if err := l.addResults(ctx, without(wanted, inForce)); err != nil {
		return nil, err
	}
	// Last, so that work which was cut short is done again.
	return matcher, l.Store.Catalog.InsertBoardMatches(ctx, m.changes)
}

func without(results, others []fact.BenchmarkResult) []fact.BenchmarkResult {
	keys := keysOf(others)
	return slices.DeleteFunc(slices.Clone(results), func(result fact.BenchmarkResult) bool { return keys[keyOf(result)] })
}

// affectedRows gives every reading of the entities that have moved, and of the fresh rows' entities on their benchmarks.
func (l Library) affectedRows(ctx context.Context, m matching, fresh []fact.BoardRow) ([]fact.BoardRow, []fact.ID, error) {
	entities, benchmarks := maps.Clone(m.moved), map[string]bool{}
	for _, row := range fresh {
		entities[m.after[row.Model]], benchmarks[row.Benchmark] = true, true
	}
	delete(entities, "")
	var names []string
	for name, entity := range m.after {
		if entities[entity] || entities[m.before[name]] {
			names = append(names, name)
		}
	}
	rows, err := l.Store.Catalog.BoardRows(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	rows = slices.DeleteFunc(rows, func(row fact.BoardRow) bool {
		return !benchmarks[row.Benchmark] && !m.moved[m.before[row.Model]] && !m.moved[m.after[row.Model]]
	})
	rows, err = l.withoutReplacedReleases(ctx, rows)
	return rows, slices.Collect(maps.Keys(entities)), err
}

// retractMoved withdraws what the rows gave under the old matches, and do not give under the new.
func (l Library) retractMoved(ctx context.Context, m matching, rows []fact.BoardRow, inForce, wanted []fact.BenchmarkResult) error {
	type moment struct {
		entity    fact.ID
		benchmark string
		atMs      int64
	}
	amendments, times := map[resultKey]fact.Amendment{}, map[moment]bool{}
	for _, row := range rows {
		entity := m.before[row.Model]
		if !m.moved[entity] {
			continue
		}
		amendment := noLongerMatched
		if m.after[row.Model] == entity {
			amendment = outdone
		}
		amendments[keyOf(resultOf(entity, row, fact.Earliest))] = amendment
		times[moment{entity, row.Benchmark, row.At.UnixMilli()}] = true
		times[moment{entity, row.Benchmark, row.ResultAt().UnixMilli()}] = true
	}
	retracted := map[fact.Amendment][]fact.BenchmarkResult{}
	for _, result := range without(inForce, wanted) {
		undated := result
		undated.At = fact.Earliest
		amendment, fromRow := amendments[keyOf(undated)]
		if fromRow && times[moment{result.Entity, result.Benchmark, result.At.UnixMilli()}] {
			retracted[amendment] = append(retracted[amendment], result)
		}
	}
	for amendment, results := range retracted {
		if _, err := facts.BenchmarkResults.Correct(ctx, l.Store.DB, results, amendment); err != nil {
			return err
		}
	}
	return nil
}

// addResults also restores those that rematch withdrew earlier, but none that an operator did.
func (l Library) addResults(ctx context.Context, results []fact.BenchmarkResult) error {
	withdrawn, err := l.Store.Catalog.ResultsWithdrawnFor(ctx, noLongerMatched.Reason, outdone.Reason)
	if err != nil {
		return err
	}
	others := without(results, withdrawn)
	if _, err := facts.BenchmarkResults.Correct(ctx, l.Store.DB, without(results, others), matchedAgain); err != nil {
		return err
	}
	return facts.BenchmarkResults.Insert(ctx, l.Store.DB, others)
}
