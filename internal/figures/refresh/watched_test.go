package refresh_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/internal/store/facts"
	"assay/internal/store/generations"
	"assay/internal/testkit/storetest"
)

// Each watched table is the only one with news in its turn, so no other can hide that it is not watched.
// It gets one fact of the present, and one that falls due later with no news at all.
func TestEachWatchedTableAloneKeepsTheFiguresAsAfresh(t *testing.T) {
	t.Parallel()
	const server, paid, api, model = "mcp:example.h/a", "x402:https://h.example/a", "service:h.example", "model:v/a"
	w := newWorld(t, storetest.New(t))
	s, before := w.deriver.Store, noon.Add(-time.Hour)
	storetest.Insert(t, s, facts.Listings,
		fact.Listing{Entity: server, At: before, Source: fact.SourceImport},
		fact.Listing{Entity: paid, At: before, Source: fact.SourceX402Coinbase},
		fact.Listing{Entity: api, At: before, Source: fact.SourceReviewed},
		fact.Listing{Entity: model, At: before, Source: fact.SourceImport})
	var results []fact.BenchmarkResult
	for _, name := range []string{"a", "b", "c"} {
		results = append(results,
			fact.BenchmarkResult{Entity: model, At: before, Benchmark: name, Score: 0.6},
			fact.BenchmarkResult{Entity: "model:v/rival", At: before, Benchmark: name, Score: 0.5})
	}
	storetest.Insert(t, s, facts.BenchmarkResults, results...)
	storers := map[string]func(at time.Time, n int){
		"listing": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.Listings, fact.Listing{Entity: server, At: at, Source: fact.SourceImport, Name: []string{"one", "two"}[n]})
		},
		"schedule": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.Schedules, fact.Schedule{Entity: server, At: at, Interval: fact.Intervals[n]})
		},
		"probe": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.Probes, fact.Probe{Entity: server, At: at, Passed: n == 0})
		},
		"terms": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.Terms, fact.Terms{Entity: paid, At: at, Offers: costing([]string{"1000", "2000"}[n])})
		},
		"presence": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.Presences, fact.Presence{Entity: paid, At: at, Source: fact.SourceX402Coinbase, Calls: new(uint32(n + 1)), Payers: new(uint32(1))})
		},
		"reading": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.Readings, fact.Reading{Entity: model, At: at, Signal: "hf_downloads_30d", Value: []float64{100, 9000}[n]})
		},
		"benchmark": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.BenchmarkResults, fact.BenchmarkResult{Entity: model, At: at, Benchmark: "a", Score: []float64{0.1, 0.9}[n]})
		},
		"alias": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.Aliases, fact.Alias{Entity: []fact.ID{"model:v/old", "model:v/older"}[n], At: at, Target: model})
		},
		"evidence": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.Evidence, fact.Evidence{
				Entity: server, At: at, Source: fact.SourceImport, Origin: fact.OriginExternal, Type: []fact.EvidenceType{fact.VendorReported, fact.ThirdPartyBenchmark}[n],
			})
		},
		"connection": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.ConnectionChecks, fact.ConnectionCheck{Entity: server, At: at, Outcome: []fact.ConnectionOutcome{fact.Connected, fact.SignInRequired}[n]})
		},
		"tools": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.ToolListings, storetest.Tools(t, server, at, []string{`[]`, `[{"name":"read"}]`}[n]))
		},
		"document": func(at time.Time, n int) {
			id := []fact.ID{api, "service:other.example"}[n]
			storetest.Insert(t, s, facts.DocumentChecks, fact.DocumentCheck{
				Entity: id, At: at, URL: "https://h.example/", Outcome: fact.DocumentChanged, Change: fact.DocumentChange{Label: fact.LabelPricing},
			})
		},
		"statement": func(at time.Time, n int) {
			storetest.Insert(t, s, facts.Statements, fact.Statement{Entity: api, At: at, Topic: fact.TopicIdentity, State: fact.Stated, Values: []string{"none", "oauth"}[n : n+1]})
		},
		facts.BenchmarkDefinitionsFact: func(_ time.Time, n int) {
			if n == 0 {
				require.NoError(t, s.Facts.DefineBenchmarks(t.Context(), benchmark.Catalogue{"b": {Name: "b", Title: "B", Direction: benchmark.Lower}}))
			}
		},
		"editorial": func(at time.Time, n int) {
			require.NoError(t, s.Facts.SetEditorial(t.Context(), facts.Editorial{Owned: []fact.ID{server, model}[n : n+1]}, at))
		},
	}
	storetest.Insert(t, s, facts.Listings, fact.Listing{Entity: "service:other.example", At: before, Source: fact.SourceReviewed})
	require.ElementsMatch(t, generations.WatchedFacts(), slices.Collect(maps.Keys(storers)), "a newly watched table needs a turn here")

	last := w.refresh()
	for _, name := range generations.WatchedFacts() {
		w.clock.Advance(time.Second)
		storers[name](w.clock.Now(), 0)
		storers[name](w.clock.Now().Add(time.Minute), 1)
		turns := []string{name + " arrives", name + " falls due"}
		if name == facts.BenchmarkDefinitionsFact { // they hold for every moment
			turns = turns[:1]
		}
		for _, when := range turns {
			current := w.refresh()
			w.requireAsAfresh(when, current)
			require.NotEqual(t, shownAsJSON(t, last), shownAsJSON(t, current), "%s and changes nothing, so it tests nothing", when)
			last = current
			w.clock.Advance(time.Minute)
		}
	}
}

func shownAsJSON(t *testing.T, s *snapshot.Snapshot) string {
	return asJSON(t, row.Entities(slices.Collect(s.ByID(row.Filter{}))))
}
