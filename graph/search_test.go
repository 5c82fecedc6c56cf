package graph_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

//nolint:misspell // the typos are what is searched for
func TestRankedSearch(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 12))
	imported := func(id fact.ID, day int, description string) fact.Listing {
		return fact.Listing{Entity: id, At: june(day, 0), Source: fact.SourceImport, Description: description}
	}
	storetest.Insert(t, api.Store, facts.ToolListings, storetest.Tools(t, "mcp:com.a/kit", june(2, 0), `[{"name":"getForecast","description":"Tells the weather. Do not send email."}]`))
	apitest.Add(t, api, facts.Listings, imported("mcp:com.a/kit", 1, "Odds and ends"), imported("mcp:com.b/postgres-mcp", 1, "Just a server"),
		imported("app:pilot", 1, "A coding agent for the terminal"))

	api.Expect(t, `{search(text: "wether forcast") {totalCount nodes {id tasks {task action} matched {words fields tool}}} entity(id: "mcp:com.a/kit") {matched {tool}}}`,
		`{"search": {"totalCount": 1, "nodes": [{"id": "mcp:com.a/kit", "tasks": [{"task": "weather", "action": "getForecast"}],
			"matched": {"words": ["wether", "forcast"], "fields": ["TASKS", "TOOLS"], "tool": "getForecast"}}]}, "entity": {"matched": null}}`)
	api.Expect(t, `{app: entity(id: "app:pilot") {tags} server: entity(id: "mcp:com.b/postgres-mcp") {tasks {task}}}`,
		`{"app": {"tags": ["capability:code-generation", "deployment:cli"]}, "server": {"tasks": [{"task": "database-query"}]}}`)

	apitest.Add(t, api, facts.Listings, imported("app:rain", 10, "Weather alerts"), imported("app:sun", 10, "Weather maps"))
	const weather = `search(text: "weather", filter: {kinds: [APPLICATION]}, first: 1`
	first := listPage(t, api, weather+`)`)
	apitest.Add(t, api, facts.Listings, imported("app:weather", 12, "Weather"))
	for field, want := range map[string]string{
		weather + `, after: "` + first.PageInfo.EndCursor + `")`: "sun",
		weather + `)`: "weather",
		weather + `, asOf: "2026-06-11T00:00:00Z")`:         "rain",
		`search(text: "weather", filter: {search: "maps"})`: "sun",
	} {
		require.Equal(t, want, listPage(t, api, field).ids(), field)
	}
	require.Contains(t, api.Refusal(t, `{search(text: "maps", filter: {kinds: [APPLICATION]}, after: "`+first.PageInfo.EndCursor+`") {asOf}}`, nil), "another filter")
	require.Contains(t, api.Refusal(t, `{search(text: "`+strings.Repeat("é", 1001)+`") {asOf}}`, nil), "the limit is 1000")
}
