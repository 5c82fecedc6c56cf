package graph_test

import (
	"testing"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

// listedAt gives an application a score of 30 points, or of 0.
func listedAt(id fact.ID, at time.Time, value float64) fact.Reading {
	return fact.Reading{Entity: id, At: at, Signal: "mcp_registry_listed", Value: value}
}

func TestScoreAndRankChanges(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 12))
	storetest.Insert(t, api.Store, facts.Listings, fact.Listing{Entity: "app:gone", At: june(12, 0), Source: fact.SourceImport, Status: fact.Deleted})
	apitest.Add(t, api, facts.Readings,
		listedAt("app:faller", june(1, 0), 1), listedAt("app:faller", june(16, 0), 0),
		listedAt("app:gone", june(1, 0), 1),
		listedAt("app:new", june(16, 0), 1),
		listedAt("app:steady", june(1, 0), 1))

	api.Expect(t, `{entities(orderBy: SCORE) {nodes {id score {value rank day: change(over: DAY) dayRank: rankChange(over: DAY) weekRank: rankChange(over: WEEK)}}}}`,
		`{"entities": {"nodes": [
			{"id": "app:new", "score": {"value": 30, "rank": 1, "day": null, "dayRank": null, "weekRank": null}},
			{"id": "app:steady", "score": {"value": 30, "rank": 1, "day": 0, "dayRank": 0, "weekRank": 0}},
			{"id": "app:faller", "score": {"value": 0, "rank": 3, "day": -30, "dayRank": -2, "weekRank": -2}}]}}`)
	api.Expect(t, `{entitiesById(ids: ["app:new", "app:gone", "APP:Faller"]) {
			scoreSeries(from: "2026-06-15T00:00:00Z") {at value} signalSeries(signal: "MCP_registry_listed", from: "2026-06-15T00:00:00Z") {value}}}`,
		`{"entitiesById": [
			{"scoreSeries": [{"at": "2026-06-15T23:59:59.999Z", "value": null}, {"at": "2026-06-16T12:00:00Z", "value": 30}], "signalSeries": [{"value": null}, {"value": 1}]},
			null,
			{"scoreSeries": [{"at": "2026-06-15T23:59:59.999Z", "value": 30}, {"at": "2026-06-16T12:00:00Z", "value": 0}], "signalSeries": [{"value": null}, {"value": 0}]}]}`)
}

func TestAFlaggedSignalStaysVisible(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 12))
	for id, contributors := range map[fact.ID]float64{"app:alone": 1, "app:team": 40} {
		storetest.Insert(t, api.Store, facts.Readings,
			fact.Reading{Entity: id, At: june(15, 12), Signal: "github_stars", Value: 100},
			fact.Reading{Entity: id, At: june(16, 12), Signal: "github_stars", Value: 1500},
			fact.Reading{Entity: id, At: june(16, 12), Signal: "github_contributors", Value: contributors})
	}
	api.Refresh(t)
	api.Expect(t, `{entities(filter: {flagged: true}) {nodes {id signals {signal value excluded} score {flags {rule excludes} pillar(pillar: ADOPTION) {value}}}}}`,
		`{"entities": {"nodes": [{"id": "app:alone",
			"signals": [{"signal": "github_stars", "value": 1500, "excluded": true}, {"signal": "github_contributors", "value": 1, "excluded": false}],
			"score": {"flags": [{"rule": "star_spike_no_contrib_diversity", "excludes": ["github_stars"]}], "pillar": {"value": null}}}]}}`)
}

func TestPercentilesUseEachEntrantsNewestAndBestResult(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 12))
	apitest.Add(t, api, facts.BenchmarkResults,
		fact.BenchmarkResult{Entity: "model:v/a", At: june(1, 0), Benchmark: "maths", Score: 99},
		fact.BenchmarkResult{Entity: "model:v/a", At: june(2, 0), Benchmark: "maths", Variant: "low", Score: 10},
		fact.BenchmarkResult{Entity: "model:v/a", At: june(2, 0), Benchmark: "maths", Variant: "high", Score: 50},
		fact.BenchmarkResult{Entity: "model:v/a", At: june(2, 0), Benchmark: "solo", Source: "lab", Score: 1},
		fact.BenchmarkResult{Entity: "model:v/b", At: june(1, 0), Benchmark: "maths", Score: 50},
		fact.BenchmarkResult{Entity: "model:v/c", At: june(1, 0), Benchmark: "maths", Score: 20})
	api.Expect(t, `{entity(id: "model:v/a") {score {value rank} benchmarks {benchmark score percentile entrants variant source}}}`,
		`{"entity": {"score": {"value": null, "rank": null}, "benchmarks": [
			{"benchmark": "maths", "score": 50, "percentile": 50, "entrants": 3, "variant": "high", "source": null},
			{"benchmark": "solo", "score": 1, "percentile": null, "entrants": 1, "variant": null, "source": "lab"}]}}`)
}

func TestARenameKeepsOneHistory(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 12))
	storetest.Insert(t, api.Store, facts.Readings,
		fact.Reading{Entity: "github:o/old", At: june(8, 0), Signal: "github_stars", Value: 200},
		fact.Reading{Entity: "github:o/new", At: june(16, 0), Signal: "github_stars", Value: 300})
	apitest.Add(t, api, facts.Aliases, fact.Alias{Entity: "github:o/old", At: june(10, 0), Target: "github:o/new"})
	api.Expect(t, `{
			entities {totalCount}
			before: entity(id: "github:o/old", asOf: "2026-06-09T00:00:00Z") {id}
			entity(id: "github:o/old") {id aliases firstSeenAt
				signalSeries(signal: "github_stars", step: WEEK, from: "2026-06-08T00:00:00Z") {value}
				score {pillar(pillar: MOMENTUM) {contributions {input baseline value observedAt}}}}}`,
		`{"entities": {"totalCount": 1}, "before": {"id": "github:o/old"},
			"entity": {"id": "github:o/new", "aliases": ["github:o/old"], "firstSeenAt": "2026-06-08T00:00:00Z", "signalSeries": [{"value": 200}, {"value": 300}],
				"score": {"pillar": {"contributions": [{"input": 300, "baseline": 200, "value": 75, "observedAt": "2026-06-16T00:00:00Z"}]}}}}`)
}
