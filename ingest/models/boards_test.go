package models

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func on(date string) time.Time {
	at, _ := time.Parse(time.DateOnly, date)
	return at
}

func TestEpochsRunsAreDatedAndCopiesAreEqual(t *testing.T) {
	board, err := DecodeEpoch(fstest.MapFS{"swe_bench_bash.csv": {Data: []byte(`Model version,% Resolved,Release date,Date run
a,0.6493,2025-01-01,2025-07-26T10:00:00.000Z
b,0.49700000000000005,2025-05-22,2024-05-25
c,0.1,2025-01-01,
d,0.1,2025-01-01,3/4/2025
`)}}, readAt)
	require.NoError(t, err)
	dates := map[string]time.Time{}
	for _, row := range board.Rows {
		dates[row.Model] = row.ResultAt()
	}
	require.Equal(t, map[string]time.Time{"a": on("2025-07-26").Add(10 * time.Hour), "b": on("2025-05-22"), "c": readAt, "d": readAt}, dates)
	require.Equal(t, 1, board.BadDates)
	require.Equal(t, []float64{0.649, 0.497}, []float64{board.Rows[0].Score, board.Rows[1].Score})
	require.Equal(t, []float64{0.649, 61.3, 0.497}, []float64{rounded("swe_bench_verified", 64.9/100), rounded("aider_polyglot", 61.3333), rounded("gdpval", 0.49700000000000005)})
}

const sampleSWEBench = `{"leaderboards": [
	{"name": "bash-only", "results": [
		{"name": "Owl 4.1 (medium reasoning)", "resolved": 64.93, "date": "2025-07-26", "tags": ["Model: owl-4.1", "Org: Acme"]},
		{"name": "Owl 4.1 (2025-10-01)", "resolved": 70, "tags": ["Model: owl-4.1"]},
		{"name": "Both", "resolved": 80, "tags": ["Model: twin", "Model: owl-4.1"]}]},
	{"name": "Verified", "results": [
		{"name": "Coder-1.5 + Owl 4.1", "resolved": 50, "date": "2025-01-02", "site": ["https://github.com/Acme/coder-agent/tree/main", "https://acme.example"]},
		{"name": "Coder v2 (Owl)", "resolved": 55, "site": null},
		{"name": "Coder + Graph + Owl 4.1", "resolved": 60, "site": "https://github.com/other/graph"},
		{"name": "Owl-4.1", "resolved": 61, "site": "https://github.com/acme/weights"},
		{"name": "OpenHands + CodeAct v2.1 (owl)", "resolved": 53, "site": "https://hands.example"},
		{"name": "Shut (2025-09-02)", "resolved": 70},
		{"name": "Twice", "resolved": 1, "site": "https://github.com/a/twice"}, {"name": "Twice v2", "resolved": 1, "site": "https://github.com/b/twice"},
		{"name": "Doubted", "resolved": 99, "warning": "It saw the tests."}, 7]},
	{"name": "Future", "results": [{"name": "x", "resolved": 1}]}]}`

func TestSWEBenchTellsModelsFromAgents(t *testing.T) {
	board, err := DecodeSWEBench([]byte(sampleSWEBench), readAt)
	require.NoError(t, err)
	require.Equal(t, 2, board.Unusable)
	require.ErrorContains(t, board.Skipped[0], "Future")
	c, err := DecodeCatalogue([]byte(sampleCatalogue), readAt)
	require.NoError(t, err)
	aliases, err := LoadAliases([]byte("Shut: app:shut"))
	require.NoError(t, err)
	matcher, entities := NewMatcher(c.Listings, aliases), map[string]fact.ID{}
	for _, row := range board.Rows {
		matcher.addRepository(row.Model, row.Repository)
	}
	for _, row := range board.Rows {
		entities[row.Model], _ = matcher.Match(row.Model)
	}
	result := func(entity fact.ID, benchmark, variant string, at time.Time, score float64) fact.BenchmarkResult {
		return fact.BenchmarkResult{Entity: entity, At: at, Benchmark: "swe_bench_" + benchmark, Source: "swe-bench", Variant: variant, Score: score}
	}
	require.ElementsMatch(t, []fact.BenchmarkResult{
		result("model:acme/owl-4.1", "verified", "owl-4.1", on("2025-07-26"), 0.649),
		result("github:acme/coder-agent", "verified_agents", "Coder-1.5 + Owl 4.1", on("2025-01-02"), 0.5),
		result("github:acme/coder-agent", "verified_agents", "Coder v2 (Owl)", readAt, 0.55),
		result("github:openhands/openhands", "verified_agents", "OpenHands + CodeAct v2.1 (owl)", readAt, 0.53),
		result("app:shut", "verified_agents", "Shut (2025-09-02)", readAt, 0.7),
	}, resultsOf(board.Rows, entities))
}

func TestLiveBenchIsTheMeanOfItsCategories(t *testing.T) {
	board, err := DecodeLiveBenchFolder(fstest.MapFS{
		"table_2025_12_23.csv":       {Data: []byte("model,typos\na,1\n")},
		"table_2027_01_01.csv":       {Data: []byte("model,new,spatial,typos\na,10,20,75\nb,10,,75\n")},
		"categories_2027_01_01.json": {Data: []byte(`{"Reasoning": ["new", "spatial"], "Language": ["typos"]}`)},
	}, readAt)
	require.NoError(t, err)
	require.Equal(t, []fact.BoardRow{{Source: "livebench", Benchmark: "live_bench_2027_01_01", Model: "a", At: readAt, Score: 45}}, board.Rows)

	board, err = DecodeLiveBench("saved/table_2024_11_25 (1).csv", []byte("Scores\r\nzebra_puzzle;spatial;typos;Model\r\n10,5;19,5;75;a\r\n"), nil, readAt)
	require.NoError(t, err)
	require.Equal(t, []fact.BoardRow{{Source: "livebench", Benchmark: "live_bench", Model: "a", At: readAt, Score: 45}}, board.Rows)

	_, err = DecodeLiveBench("table_2027_01_01.csv", []byte("model,new\na,1\n"), nil, readAt)
	require.ErrorContains(t, err, `the category of "new" is not known`)
	_, err = DecodeLiveBench("scores.csv", []byte("model,typos\na,1\n"), nil, readAt)
	require.ErrorContains(t, err, "keep a name such as")
}

func TestOnlyANearlyEqualNameIsProposed(t *testing.T) {
	c, err := DecodeCatalogue([]byte(sampleCatalogue), readAt)
	require.NoError(t, err)
	aliases, err := LoadAliases([]byte("tiny-chat: none"))
	require.NoError(t, err)
	matcher := NewMatcher(c.Listings, aliases)
	for name, want := range map[string]Proposal{
		"vendor-large":         {"model:vendor/vendor-large-2512", "differs by 2512"},
		"Acme 4.1 Owl":         {"model:acme/owl-4.1", "the same words"},
		"owl-4.1-preview_high": {"model:acme/owl-4.1", "differs by preview"},
		"vendor-large-2411":    {},
		"owl-4.1-2025-10-01":   {},
		"owl-4.1-0901":         {},
		"owl-1.4":              {},
		"owl-4.1-mini":         {},
		"twin-beta":            {},
		"tiny-chat":            {},
	} {
		got, _ := matcher.Propose(name)
		require.Equal(t, want, got, name)
	}
}
