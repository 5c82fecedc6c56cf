package graph_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

func TestLeaderboard(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 12))
	enter := func(id fact.ID, day int, scores ...float64) {
		var results []fact.BenchmarkResult
		for i, name := range []string{"aider_polyglot", "swe_bench_verified", "mmlu", "gpqa_diamond", "own"}[:len(scores)] {
			results = append(results, fact.BenchmarkResult{Entity: id, At: june(day, 0), Benchmark: name, Score: scores[i]})
		}
		storetest.Insert(t, api.Store, facts.BenchmarkResults, results...)
	}
	enter("model:v/all", 1, 8, 8, 9, 9, 9)
	enter("model:v/coder", 1, 9, 9, 1, 1, 1)
	enter("model:v/mid", 1, 5, 5, 5, 5, 5)
	enter("model:v/twin", 1, 5, 5, 5, 5, 5)
	enter("model:v/retired", 1, 6, 6, 6, 6, 6)
	enter("model:v/new", 15, 7, 7)
	listings := []fact.Listing{{Entity: "model:v/retired", At: june(1, 0), Source: fact.SourceImport, Status: fact.Deprecated}}
	for id, price := range map[fact.ID]float64{"model:v/all": 4, "model:v/coder": 10, "model:v/mid": 1, "model:v/twin": 4} {
		details := fact.ListingDetails{Model: &fact.ModelDetails{InputPrice: new(price / 2), OutputPrice: new(price * 1.5)}}
		listings = append(listings, fact.Listing{Entity: id, At: june(1, 0).AddDate(0, -3, 0), Source: fact.SourceOpenRouter, Details: details})
	}
	storetest.Insert(t, api.Store, facts.Listings, listings...)
	apitest.Add(t, api, facts.Readings,
		fact.Reading{Entity: "model:v/mid", At: june(1, 0).AddDate(0, -3, 0), Signal: "openrouter_price_blended", Value: 1},
		fact.Reading{Entity: "app:read", At: june(15, 0), Signal: "github_stars", Value: 1})

	type place struct {
		Rank            int
		Entity          struct{ ID string }
		OnPriceFrontier *bool
	}
	board := func(arguments string) (places []string, cursor string) {
		var reply struct {
			Leaderboard struct {
				Nodes    []place
				PageInfo struct{ EndCursor string }
			}
		}
		api.Query(t, `{leaderboard(`+arguments+`) {nodes {rank entity {id} onPriceFrontier} pageInfo {endCursor}}}`, nil, &reply)
		for _, p := range reply.Leaderboard.Nodes {
			places = append(places, fmt.Sprint(p.Rank, " ", p.Entity.ID, " ", clickhouse.JSONText(p.OnPriceFrontier)))
		}
		return places, reply.Leaderboard.PageInfo.EndCursor
	}
	sql := func(query string) []string {
		rows, err := clickhouse.SelectAll(t.Context(), api.Store.DB, clickhouse.Query{SQL: query}, func(row *string) []any { return []any{row} })
		require.NoError(t, err)
		return rows
	}

	t.Run("ranks by category, with the price frontier, in SQL too", func(t *testing.T) {
		for category, want := range map[string][]string{
			"null":   {"1 model:v/all true", "2 model:v/coder false", "3 model:v/mid true", "3 model:v/twin false"},
			"CODING": {"1 model:v/coder true", "2 model:v/all true", "3 model:v/new null", "4 model:v/mid true", "4 model:v/twin false"},
		} {
			got, _ := board("category: " + category)
			require.Equal(t, want, got)
			require.Equal(t, want, sql(`SELECT concat(toString(rank), ' ', entity, ' ', ifNull(toString(on_price_frontier), 'null')) FROM leaderboard
				WHERE category = replaceOne('`+category+`', 'null', 'OVERALL') ORDER BY rank, entity`))
		}
	})

	t.Run("filters by the listed price, however old, and pages", func(t *testing.T) {
		const cheap = "category: CODING, filter: {usdPerMillionTokens: {max: 5}}"
		first, cursor := board(cheap + ", first: 2")
		rest, _ := board(cheap + `, after: "` + cursor + `"`)
		require.Equal(t, []string{"1 model:v/all true", "2 model:v/mid true", "2 model:v/twin false"}, append(first, rest...))
		require.Contains(t, api.Refusal(t, `{leaderboard(after: "`+cursor+`") {totalCount}}`, nil), "another filter")
		require.Contains(t, api.Refusal(t, `{leaderboard(kind: MCP_SERVER) {totalCount}}`, nil), "measured, not scored")
	})

	t.Run("says what it lacks", func(t *testing.T) {
		api.Expect(t, `{
				leaderboard(category: MATH) {hint}
				before: leaderboard(category: CODING, asOf: "2026-06-14T00:00:00Z") {totalCount}
				entity(id: "model:v/new") {rating {value} score {coverage} ratings {category rank outOf rating {benchmarks groupSize}}}
				expiredReadings {kind entities endedAt expiredAt}}`,
			`{"leaderboard": {"hint": "None is rated at this moment. A rating needs results on 2 benchmarks of MATH that others have entered too."},
				"before": {"totalCount": 4},
				"entity": {"rating": null, "score": {"coverage": 0}, "ratings": [{"category": "CODING", "rank": 3, "outOf": 5, "rating": {"benchmarks": 2, "groupSize": 6}}]},
				"expiredReadings": [{"kind": "FOUNDATION_MODEL", "entities": 1, "endedAt": "2026-03-01T00:00:00Z", "expiredAt": "2026-03-31T00:00:00Z"}]}`)
	})

	t.Run("puts a move down to the newcomer", func(t *testing.T) {
		api.Expect(t, `{movers(kind: FOUNDATION_MODEL, over: WEEK, first: 1) {driver {cause pillar}}}`, `{"movers": [{"driver": {"cause": "OTHERS_RESULTS", "pillar": "QUALITY"}}]}`)
	})

	t.Run("follows the operator's definitions, at past moments too", func(t *testing.T) {
		const past = `category: WRITING, first: 1, asOf: "2026-06-14T00:00:00Z"`
		got, _ := board(past)
		require.Empty(t, got)
		own, err := benchmark.Parse([]byte("own: {title: Errors, direction: lower, category: writing}\nmmlu: {title: M, direction: lower, category: writing}"))
		require.NoError(t, err)
		require.NoError(t, api.Store.Facts.DefineBenchmarks(t.Context(), own))
		apitest.Add(t, api, facts.BenchmarkResults, fact.BenchmarkResult{Entity: "model:v/coder", At: june(1, 0), Benchmark: "own", Variant: "worse", Score: 99})
		got, _ = board(past)
		require.Equal(t, []string{"1 model:v/coder true"}, got)
		api.Expect(t, `{benchmarks(category: WRITING) {title unit direction}}`,
			`{"benchmarks": [{"title": "M", "unit": null, "direction": "LOWER"}, {"title": "Errors", "unit": null, "direction": "LOWER"}]}`)
		require.Equal(t, []string{"GPQA Diamond HIGHER", "Errors LOWER"},
			sql(`SELECT concat(title, ' ', direction) FROM benchmark_definitions WHERE benchmark IN ('own', 'gpqa_diamond') ORDER BY benchmark`))
	})

	t.Run("has the same percentiles in SQL, with directions and ties", func(t *testing.T) {
		var results []fact.BenchmarkResult
		for id, score := range map[fact.ID]float64{"model:v/all": 8.0 / 9, "model:v/coder": 0.889, "model:v/mid": 0.5429, "model:v/twin": 0.543} {
			results = append(results, fact.BenchmarkResult{Entity: id, At: june(2, 0), Benchmark: "copied", Source: "lab", Score: score})
		}
		apitest.Add(t, api, facts.BenchmarkResults, append(results,
			fact.BenchmarkResult{Entity: "model:v/new", At: june(2, 0), Benchmark: "copied", Source: "copy", Score: 0.54301})...)
		var reply struct {
			Entities struct {
				Nodes []struct {
					ID         string
					Benchmarks []struct {
						Benchmark  string
						Percentile float64
					}
				}
			}
		}
		api.Query(t, `{entities {nodes {id benchmarks {benchmark percentile}}}}`, nil, &reply)
		var percentiles []string
		for _, e := range reply.Entities.Nodes {
			for _, b := range e.Benchmarks {
				percentiles = append(percentiles, fmt.Sprint(e.ID, " ", b.Benchmark, " ", b.Percentile))
			}
		}
		require.Subset(t, percentiles, []string{"model:v/all copied 75", "model:v/coder copied 75", "model:v/new copied 25", "model:v/twin copied 25", "model:v/coder own 100"})
		require.ElementsMatch(t, percentiles, sql(`SELECT concat(entity, ' ', benchmark, ' ', toString(assumeNotNull(percentile))) FROM benchmark_percentiles`))
	})
}
