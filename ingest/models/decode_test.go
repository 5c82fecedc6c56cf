package models

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"assay/internal/domain/fact"
)

var readAt = time.Date(2026, time.May, 18, 0, 0, 0, 0, time.UTC)

const sampleCatalogue = `{"data": [
	{"id": "vendor/vendor-large-2512:free", "name": "Large (free)", "pricing": {"prompt": "0", "completion": "0"}},
	{"id": "vendor/vendor-large-2512", "name": "Large", "context_length": "8192", "architecture": {"input_modalities": ["text", "image"]},
	 "pricing": {"prompt": "0.000001", "completion": "0.000004", "discount": 0.5, "overrides": []}},
	{"id": "vendor/vendor-large-flash", "hugging_face_id": "Vendor-AI/Flash-7B-Instruct", "pricing": {"prompt": "-1", "completion": "-1"}},
	{"id": "vendor/tiny:free", "name": "Tiny (free)", "pricing": {"prompt": "0", "completion": "0"}},
	{"id": "vendor/song", "pricing": {"prompt": "0", "completion": "0"}, "expiration_date": "2026-05-18"},
	{"id": "acme/owl-4.1", "canonical_slug": "acme/owl-4.1-2025-04-14", "created": 1744588800.0, "pricing": {"prompt": "1e999999999", "completion": "1"}},
	{"id": "acme/owl-4.1-high"}, {"id": "acme/twin"}, {"id": "other/twin"},
	{"id": "~vendor/large-latest", "alias_target": {"slug": "vendor/vendor-large-2512"}}, {"id": "~acme/owl-latest"},
	{"id": "openrouter/auto", "pricing": {"prompt": "-1", "completion": "-1"}},
	{"id": "no-vendor"}, {"id": 7}]}`

func TestCatalogueFoldsVariantsAndKeepsOnlyRealPrices(t *testing.T) {
	c, err := DecodeCatalogue([]byte(sampleCatalogue), readAt)
	require.NoError(t, err)
	require.Equal(t, []int{14, 8, 4, 1, 2}, []int{c.Rows, len(c.Listings), c.Folded, c.Routers, c.Unusable})
	require.Equal(t, []fact.Reading{{Entity: "model:vendor/vendor-large-2512", At: readAt, Signal: string(priceSignal), Value: 2.5}}, c.Prices)

	byID := map[fact.ID]fact.Listing{}
	for _, listing := range c.Listings {
		byID[listing.Entity] = listing
	}
	require.Equal(t, &fact.ModelDetails{
		ContextLength: new(8192), InputModalities: []string{"text", "image"}, InputPrice: new(1.0), OutputPrice: new(4.0),
		Variants: []string{"vendor/vendor-large-2512:free", "~vendor/large-latest"},
	}, byID["model:vendor/vendor-large-2512"].Details.Model)
	require.Equal(t, "Tiny", byID["model:vendor/tiny"].Name)
	require.Equal(t, fact.Deprecated, byID["model:vendor/song"].Status)

	for _, reply := range []string{"", "<html>", `{"data": []}`, `{"error": {"code": 500}}`} {
		_, err := DecodeCatalogue([]byte(reply), readAt)
		require.ErrorContains(t, err, "not OpenRouter's model list")
	}
}

func TestNamesMatchOnlyWhenEqual(t *testing.T) {
	c, err := DecodeCatalogue([]byte(sampleCatalogue), readAt)
	require.NoError(t, err)
	aliases, err := LoadAliases([]byte("Big One: Vendor/Vendor-Large-2512\ntiny: none\nghost: vendor/unlisted\n"))
	require.NoError(t, err)
	matcher := NewMatcher(c.Listings, aliases)
	for name, want := range map[string]fact.ID{
		"vendor-large":                     "",
		"vendor-large-2411":                "",
		"vendor-large-flash-lite":          "",
		"vendor-large-flash-thinking":      "",
		"owl-4.1 (mini)":                   "",
		"owl-4.1-2025-10-01":               "", // a later release under the same name
		"twin (high) + acme/owl-4.1":       "",
		"twin":                             "",
		"tiny":                             "",
		"ghost":                            "",
		"":                                 "",
		"Vendor Large 2512":                "model:vendor/vendor-large-2512",
		"big-one_high":                     "model:vendor/vendor-large-2512",
		"host/Flash-7B-Instruct":           "model:vendor/vendor-large-flash",
		"owl-4-1-20250414_32K":             "model:acme/owl-4.1",
		"owl-4p1-20250401-thinking-16k":    "model:acme/owl-4.1",
		"OWL4.1 (32k thinking tokens)":     "model:acme/owl-4.1",
		"owl-4.1-high":                     "model:acme/owl-4.1-high",
		"acme/owl-4.1:free":                "model:acme/owl-4.1",
		"owl-4.1:nitro (high)":             "model:acme/owl-4.1",
		"owl-4.1-thinking-64k-high-effort": "model:acme/owl-4.1",
		"Flash-7B-Instruct-FP8":            "model:vendor/vendor-large-flash",
		"owl-4.1:online":                   "",
		"owl-4.1-medium":                   "",
		"owl-4.1-base":                     "",
		"owl-4.1 [agent]":                  "",
		"claude-3-7-sonnet-20250219_16K":   "model:anthropic/claude-3.7-sonnet",
		"claude-3.5-sonnet":                "", // either of two releases
	} {
		got, matched := matcher.Match(name)
		require.Equal(t, want, got, name)
		require.Equal(t, want != "", matched, name)
	}
}

func TestBadAliasesAreNamed(t *testing.T) {
	for text, message := range map[string]string{
		"# nothing":          "the file is empty",
		"- a list":           "want lines like",
		"a [agent]: x/y":     "needs an application's id",
		"a: no-vendor":       `alias "a"`,
		"a-1: x/y\nA 1: x/z": "different model",
	} {
		_, err := LoadAliases([]byte(text))
		require.ErrorContains(t, err, message)
	}
}

func TestEpochFindsEachFilesScore(t *testing.T) {
	board, err := DecodeEpoch(fstest.MapFS{
		"data/gso_external.csv":        {Data: []byte("\ufeffModel version,Scaffold,Score,Release date\r\na,Hands,0.4,\r\na,Feet,0.5,\r\n,Hands,0.9,\r\nb,Hands,,\r\n")},
		"swe_bench_bash.csv":           {Data: []byte("Title\n,,\nMODEL VERSION,% Resolved,Release date,Training compute\n a ,0.7,,1e25\n")},
		"epoch_capabilities_index.csv": {Data: []byte("Model version,ECI Score\na,150\n")},
		"new.csv":                      {Data: []byte("Model version,Verdict,Release date\na,good,\n")},
		"notes.csv":                    {Data: []byte("about,something else\n")},
	}, readAt)
	require.NoError(t, err)
	require.Equal(t, []fact.BoardRow{
		{Source: "epoch", Benchmark: "gso", Model: "a", At: readAt, Score: 0.5},
		{Source: "epoch", Benchmark: "swe_bench_verified", Model: "a", At: readAt, Score: 0.7},
	}, board.Rows)
	require.Equal(t, 2, board.Unusable)
	require.ErrorContains(t, board.Skipped[0], "new.csv: no column of numbers")

	for text, message := range map[string]string{
		"Model version,Score,Release date,Training compute\na,n/a,,1e25\n": "x.csv: no column of numbers",
		"Model version,Score,Error\na,45%,0.01\n":                          `the score "45%" is no plain number`,
		"Model version;Rating\na;1.234\n":                                  "could be read two ways",
		"other,columns\n":                                                  "not Epoch AI's export",
	} {
		_, err := DecodeEpoch(fstest.MapFS{"x.csv": {Data: []byte(text)}}, readAt)
		require.ErrorContains(t, err, message)
	}
}

func TestAiderKeepsTheBestRunOfAName(t *testing.T) {
	board, err := DecodeAider([]byte("- {model: a, pass_rate_2: 8.0, date: 2025-01-02}\n- {model: a, pass_rate_2: 16, date: 2025-03-04}\n- {model: b, pass_rate_2: soon}\n"), readAt)
	require.NoError(t, err)
	require.Equal(t, []fact.BoardRow{{Source: "aider", Benchmark: "aider_polyglot", Model: "a", At: readAt, Score: 16, RunAt: on("2025-03-04")}}, board.Rows)
	require.Equal(t, 1, board.Unusable)

	_, err = DecodeAider([]byte("404: Not Found"), readAt)
	require.ErrorContains(t, err, "not Aider's leaderboard")
}

func TestEpochsFileMayHaveBeenThroughASpreadsheet(t *testing.T) {
	for _, text := range []string{
		"Model version;Score;Runs\r\na;0,5;3\r\n", "Model version\tScore\ra\t0.5\r", "\"Model version\",Score,Runs\na,\"0,5\",3\n",
	} {
		board, err := DecodeEpoch(fstest.MapFS{"x.csv": {Data: []byte(text)}}, readAt)
		require.NoError(t, err, text)
		require.Equal(t, []fact.BoardRow{{Source: "epoch", Benchmark: "x", Model: "a", At: readAt, Score: 0.5}}, board.Rows, text)
	}
}

func TestAnOddFieldOrEncodingCostsTheCatalogueNoModel(t *testing.T) {
	reply, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"data": [{"id": "a/b", "context_length": "n/a", "created": 1744588800000}]}`)
	require.NoError(t, err)
	c, err := DecodeCatalogue([]byte(reply), readAt)
	require.NoError(t, err)
	require.Equal(t, &fact.ModelDetails{ReleasedAt: time.Date(2025, time.April, 14, 0, 0, 0, 0, time.UTC)}, c.Listings[0].Details.Model)
}
