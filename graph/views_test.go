package graph_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
	"assay/internal/publish/export"
	"assay/internal/store/catalog"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

// addCatalogue gives the world something for each view.
func (w *groupedWorld) addCatalogue(t *testing.T) {
	ago := func(days int) time.Time { return w.now.AddDate(0, 0, -days) }
	model := func(id fact.ID, details *fact.ModelDetails, status fact.Status) fact.Listing {
		return fact.Listing{Entity: id, At: ago(50), Source: fact.SourceOpenRouter, Status: status, Details: fact.ListingDetails{Model: details}}
	}
	const open, locked fact.ID = "mcp:io.github.o/open", "mcp:io.github.o/locked"
	storetest.Insert(t, w.Store, facts.Listings,
		model("model:v/a", &fact.ModelDetails{ContextLength: new(8000), InputModalities: []string{"text", "image"}, InputPrice: new(0.28), OutputPrice: new(0.4)}, ""),
		model("model:v/b", &fact.ModelDetails{OutputModalities: []string{"text"}, Variants: []string{"=v/b:free"}}, ""),
		model("model:v/gone", nil, fact.Deleted),
		fact.Listing{Entity: "github:o/server", At: ago(50), Source: fact.SourceGitHub, Details: fact.ListingDetails{Links: []fact.ID{"npm:server", open}}})
	storetest.Insert(t, w.Store, facts.Aliases, fact.Alias{Entity: "model:v/former", Target: "model:v/a", At: ago(5)})
	result := func(id fact.ID, name, variant string, days int, score float64) fact.BenchmarkResult {
		return fact.BenchmarkResult{Entity: id, Benchmark: name, Source: "epoch", Variant: variant, At: ago(days), Score: score}
	}
	storetest.Insert(t, w.Store, facts.BenchmarkResults, result("model:v/former", "one", "", 9, 80), result("model:v/b", "one", "", 20, 99), result("model:v/b", "one", "low", 8, 50),
		result("model:v/b", "one", "high", 8, 60), result("model:v/gone", "one", "", 8, 70), result("model:v/a", "two", "", 8, 1), result("model:v/b", "two", "", -1, 2))
	// Leaderboards round each other's results, and on one benchmark lower is better.
	require.NoError(t, w.Store.Facts.DefineBenchmarks(t.Context(), benchmark.Catalogue{"errors": {Name: "errors", Direction: benchmark.Lower}}))
	var copies []fact.BenchmarkResult
	for i := range 90 {
		r := result(fact.ID(fmt.Sprint("model:v/m", i%15)), []string{"Errors", "three", "four"}[i/30], fmt.Sprint(i), 8,
			oneOf(w.dice, 8.0/9, 0.889, 0.8889, 0.8125, 0.812, 0.813, 0.4585, 0.458, 0.459, 0.45799999999999996, 1234.5, 1230, 0))
		r.Source = oneOf(w.dice, "epoch", "aider", "")
		copies = append(copies, r)
	}
	storetest.Insert(t, w.Store, facts.BenchmarkResults, copies...)
	row := func(name string, days int) fact.BoardRow {
		return fact.BoardRow{Source: "epoch", Benchmark: "one", Model: name, At: ago(days), Score: 5}
	}
	require.NoError(t, w.Store.Catalog.InsertBoardRows(t.Context(), []fact.BoardRow{row("dropped", 9), row("known", 8), row("-stranger", 8)}))
	require.NoError(t, w.Store.Catalog.InsertBoardMatches(t.Context(), []catalog.BoardMatch{{Name: "known", Entity: "model:v/a"}}))
	connected := fact.ConnectionCheck{Entity: open, At: ago(1), Endpoint: "https://o.example", Outcome: fact.Connected, Reason: fact.ToolsListed, Status: 200, Protocol: "2025-06-18", Tools: []string{"a"}}
	storetest.Insert(t, w.Store, facts.ConnectionChecks, connected,
		fact.ConnectionCheck{Entity: locked, At: ago(1), Endpoint: "https://l.example", Outcome: fact.SignInRequired, Reason: "sign-in-oauth"})
	storetest.Insert(t, w.Store, facts.Probes, fact.Probe{Entity: open, At: ago(1), Passed: true}, fact.Probe{Entity: locked, At: ago(1), Passed: true})
	storetest.Insert(t, w.Store, facts.Readings, fact.Reading{Entity: "github:o/server", Signal: "github_stars", At: ago(1), Value: 42},
		fact.Reading{Entity: "model:v/a", Signal: "hf_downloads_30d", At: ago(1), Value: 1e9},
		fact.Reading{Entity: "model:v/a", Signal: "hf_likes", At: ago(1), Value: 1e9})
	apitest.Add(t, w.API, facts.Presences, fact.Presence{
		Entity: w.probes[slices.IndexFunc(w.probes, func(p fact.Probe) bool { return p.Protocols != 0 && !strings.HasSuffix(string(p.Entity), "/0") })].Entity,
		At:     ago(3), Source: fact.SourceX402Coinbase, Payers: new(uint32(7)),
	})
}

// leaves lists the values of JSON in the order in which they are written, with times and numbers in one form.
func leaves(t *testing.T, text []byte) []string {
	var all []string
	var walk func(*json.Decoder) error
	walk = func(d *json.Decoder) error {
		token, err := d.Token()
		opening, nested := token.(json.Delim)
		if !nested && err == nil {
			if at, err := time.Parse(time.RFC3339, fmt.Sprint(token)); err == nil {
				token = at.UnixMilli()
			}
			all = append(all, fmt.Sprint(rounded(token)))
		}
		for nested && d.More() {
			if opening == '{' {
				_, _ = d.Token() // a name, and an error shows at its value
			}
			require.NoError(t, walk(d))
		}
		if nested {
			_, err = d.Token()
		}
		return err
	}
	for d := json.NewDecoder(bytes.NewReader(text)); d.More(); {
		require.NoError(t, walk(d))
	}
	return all
}

// sameAnswer has SQL's now() be the moment of the figures.
func (w *groupedWorld) sameAnswer(t *testing.T, answer []byte, sql string) {
	t.Helper()
	sql = strings.ReplaceAll(sql, "now()", w.now.Format(`toDateTime('2006-01-02 15:04:05', 'UTC')`))
	want := leaves(t, answer)
	require.Greater(t, len(want), 1, sql)
	require.Equal(t, want, leaves(t, sqlText(t, w.API, sql)), sql)
}

func TestSQLHasWhatTheAPIHas(t *testing.T) {
	t.Parallel()
	w := newGroupedWorld(t)
	w.addCatalogue(t)
	ask := func(t *testing.T, query string) []byte {
		reply := w.Ask(t, query, nil)
		require.Empty(t, reply.Errors, query)
		return reply.Data
	}
	t.Run("ten questions", func(t *testing.T) {
		page, err := os.ReadFile("../docs/using/questions.md")
		require.NoError(t, err)
		pairs := regexp.MustCompile("(?s)```graphql\n(.*?)```\n\n```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1)
		require.Len(t, pairs, 10)
		for i, pair := range pairs {
			t.Run(fmt.Sprint(i+1), func(t *testing.T) { w.sameAnswer(t, ask(t, pair[1]), pair[2]) })
		}
	})

	// Each of an entity's items is a row of the view.
	for field, sql := range map[string]string{
		`links`:  `SELECT * FROM entity_links`,
		`signIn`: `SELECT * FROM sign_in_needs`,
		`tasks {task reason source sourceUrl documentedAt action}`:                               `SELECT * FROM entity_tasks`,
		`model {contextLength inputModalities outputModalities inputPrice outputPrice variants}`: `SELECT * FROM models`,
		`benchmarks {benchmark source variant observedAt score entrants percentile}`:             `SELECT * FROM benchmark_percentiles`,
		`connection {checkedAt outcome reason endpoint status protocol}`:                         `SELECT * EXCEPT (version, tools) FROM connection_checks`,
		`corrections(first: 40) {fact factAt key retracted added reason madeAt}`:                 `SELECT e.entity, c.* EXCEPT (entity, new_values) FROM corrections AS c JOIN (SELECT entity, arrayJoin(arrayPushBack(aliases, entity)) AS id FROM entities) AS e ON c.entity = id`,
		`service {networks protocols endpoint listed termsChanges90d}`:                           `SELECT entity, networks, protocols, endpoint, listed, terms_changes_90d FROM services`,
	} {
		t.Run(strings.FieldsFunc(field, func(r rune) bool { return r == ' ' || r == '(' })[0], func(t *testing.T) {
			var reply struct {
				Entities struct {
					Nodes []struct {
						ID    string
						Items json.RawMessage
					}
				}
			}
			require.NoError(t, json.Unmarshal(ask(t, `{entities(first: 80) {nodes {id items: `+field+`}}}`), &reply))
			var want, got []string
			for _, e := range reply.Entities.Nodes {
				var items []json.RawMessage
				if json.Unmarshal(e.Items, &items) != nil {
					items = []json.RawMessage{e.Items}
				}
				for _, item := range items {
					want = append(want, e.ID+" "+strings.Join(leaves(t, item), " "))
				}
			}
			for row := range bytes.Lines(sqlText(t, w.API, sql)) {
				got = append(got, strings.Join(leaves(t, row), " "))
			}
			require.Greater(t, len(want), 1)
			require.ElementsMatch(t, want, got)
		})
	}
	t.Run("a price has no stray digits", func(t *testing.T) {
		require.JSONEq(t, `{"entity": {"usdPerMillionTokens": 0.34}}`, string(ask(t, `{entity(id: "model:v/a") {usdPerMillionTokens}}`)))
	})
	t.Run("unmatched rows", func(t *testing.T) {
		w.sameAnswer(t, ask(t, `{unmatchedBenchmarks {nodes {source benchmark model score observedAt}}}`), `SELECT * FROM unmatched_benchmarks`)
	})
	t.Run("stars beside reliability", func(t *testing.T) {
		w.sameAnswer(t, []byte(`["mcp:io.github.o/open", 42, 1]`), `SELECT link, input, pass_rate FROM entity_links AS l
			JOIN score_contributions AS c ON c.entity = l.entity JOIN windows AS w ON w.entity = l.link WHERE signal = 'github_stars' AND pillar = 'ADOPTION'`)
	})
	t.Run("exports", func(t *testing.T) { w.checkExports(t) })
}

func (w *groupedWorld) checkExports(t *testing.T) {
	snap, err := w.Snapshots.Current()
	require.NoError(t, err)
	write := func(r export.Request, out io.Writer) error {
		r.Format = "csv"
		table, format, err := r.Plan(snap)
		if err != nil {
			return err
		}
		return format.Write(t.Context(), loginOf(t, w.API), table, out)
	}
	rows := func(r export.Request) [][]string {
		var out bytes.Buffer
		r.Operator = true
		require.NoError(t, write(r, &out), r)
		all, err := csv.NewReader(&out).ReadAll()
		require.NoError(t, err)
		return all
	}
	for _, table := range export.Tables() {
		if !strings.HasSuffix(table, "_as_of") {
			require.NotEmpty(t, rows(export.Request{Table: table}), table)
		}
	}
	require.Equal(t, []string{"epoch", "one", "'-stranger", "5", "2026-03-03T13:30:00.000Z"}, rows(export.Request{Table: "unmatched_benchmarks"})[1])
	require.Equal(t, [][]string{{"model:v/b", "", "", "text", "", "", "'=v/b:free"}}, rows(export.Request{Table: "models", Entity: "model:v/b"})[1:])
	require.Len(t, rows(export.Request{Table: "benchmark_results", Entity: "model:v/a", From: "2026-03-02", To: "2026-03-02"}), 2, "one result, under its former id")
	require.Len(t, rows(export.Request{Table: "windows_as_of", Entity: "mcp:io.github.o/open", To: "2026-03-10"}), 2)
	for want, r := range map[string]export.Request{
		"needs a key with the scope admin": {Table: "corrections"},
		"models has no column at":          {Table: "models", From: "2026-01-01", Operator: true},
		"is of one moment":                 {Table: "scores_as_of", Operator: true},
		"the table must be one of":         {Table: "feedback_messages", Operator: true},
	} {
		require.ErrorContains(t, write(r, io.Discard), want)
	}
}
