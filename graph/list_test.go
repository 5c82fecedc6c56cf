package graph_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

type listedPage struct {
	Nodes    []struct{ ID string }
	PageInfo struct{ EndCursor string }
}

func (p listedPage) ids() string {
	var ids []string
	for _, node := range p.Nodes {
		ids = append(ids, strings.TrimPrefix(node.ID, "app:"))
	}
	return strings.Join(ids, " ")
}

func listPage(t *testing.T, api *apitest.API, field string) listedPage {
	t.Helper()
	var data struct{ Page listedPage }
	api.Query(t, `{page: `+field+` {nodes {id} pageInfo {endCursor}}}`, nil, &data)
	return data.Page
}

func TestFiltersOrdersSearchAndFacets(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 12))
	listing := func(id fact.ID, name, description string, tags ...string) fact.Listing {
		return fact.Listing{Entity: id, At: june(1, 0), Source: fact.SourceImport, Name: name, Description: description, Tags: tags}
	}
	old := listing("app:d", "Decoder", "", "x")
	old.Status = fact.Deprecated
	storetest.Insert(t, api.Store, facts.Listings, old,
		listing("app:a", "Alpha", "a coder's friend", "x", "y"), listing("app:b", "Big Coder", "", "y"), listing("app:c", "Coder", ""),
		fact.Listing{Entity: "app:c", At: june(2, 0), Source: fact.SourceGitHub, Name: "outranked", Tags: []string{"y"}, Status: fact.Deleted, SearchText: "hidden words"})
	apitest.Add(t, api, facts.Readings,
		fact.Reading{Entity: "app:a", At: june(15, 0), Signal: "github_forks", Value: 200},
		fact.Reading{Entity: "app:b", At: june(15, 0), Signal: "github_forks", Value: 5},
		listedAt("app:b", june(15, 0), 1), listedAt("app:e", june(15, 0), 0))

	for field, want := range map[string]string{
		`entities(orderBy: SCORE)`:                                      "b a e c d",
		`entities(orderBy: SCORE, reverse: true)`:                       "e a b c d",
		`entities(orderBy: COMMUNITY, first: 2)`:                        "a b",
		`entities(reverse: true, first: 1)`:                             "e",
		`entities(filter: {score: {max: 15}})`:                          "a e",
		`entities(filter: {pillars: [{pillar: ADOPTION, min: 0}]})`:     "b e",
		`entities(filter: {tags: ["X", "y"]})`:                          "a",
		`entities(filter: {statuses: [DEPRECATED]})`:                    "d",
		`entities(filter: {reviewed: false})`:                           "e",
		`entities(filter: {kinds: [], search: "WORDS  hidden"})`:        "c",
		`entities(filter: {kinds: [FOUNDATION_MODEL, MCP_SERVER]})`:     "",
		`entities(filter: {health: [UNCHECKED]})`:                       "",
		`entities(asOf: "2026-06-02T00:00:00Z", filter: {search: "e"})`: "a b c d",
		`search(text: "coder")`:                                         "c b a",
		`entities(filter: {search: "coder"}, orderBy: RELEVANCE)`:       "c b d a",
	} {
		require.Equal(t, want, listPage(t, api, field).ids(), field)
	}
	api.Expect(t, `{entities(first: 0) {totalCount facet(by: TAG) {value count} pageInfo {hasNextPage endCursor}} entity(id: "app:c") {name sources description}}`,
		`{"entities": {"totalCount": 5, "facet": [{"value": "y", "count": 3}, {"value": "x", "count": 2}], "pageInfo": {"hasNextPage": true, "endCursor": null}},
			"entity": {"name": "Coder", "sources": ["import", "github"], "description": null}}`)
}

func TestPagingSeesOneState(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 12))
	apitest.Add(t, api, facts.Readings, listedAt("app:b", june(1, 0), 1), listedAt("app:d", june(1, 0), 1), listedAt("app:f", june(1, 0), 1))
	next := func(page listedPage) string { return `entities(after: "` + page.PageInfo.EndCursor + `")` }
	now, past := listPage(t, api, `entities(first: 1)`), listPage(t, api, `entities(first: 1, asOf: "2026-06-10T00:00:00Z")`)

	apitest.Add(t, api, facts.Readings, listedAt("app:a", june(11, 0), 1))
	require.Equal(t, "d f", listPage(t, api.Twin(t), next(past)).ids(), "another process computes the moment again")

	apitest.Add(t, api, facts.Readings, listedAt("app:c", june(2, 0), 1))
	require.Equal(t, "a b c d f", listPage(t, api, `entities`).ids())
	require.Equal(t, "d f", listPage(t, api, next(now)).ids())
	require.Equal(t, "d f", listPage(t, api, next(past)).ids())
	require.Equal(t, "d f", listPage(t, api.Twin(t), next(now)).ids(), "another process loads the generation")
	require.Contains(t, api.Twin(t).Refusal(t, `{`+next(past)+` {totalCount}}`, nil), "CURSOR_EXPIRED")
	require.Equal(t, "BAD_CURSOR: the cursor is from another filter or order",
		api.Refusal(t, `{entities(orderBy: SCORE, after: "`+now.PageInfo.EndCursor+`") {totalCount}}`, nil))

	for hour := range 3 {
		if hour == 2 {
			require.Equal(t, "d f", listPage(t, api.Twin(t), next(now)).ids(), "a cursor outlasts two new bases")
		}
		api.FakeClock.Advance(time.Hour)
		apitest.Add(t, api, facts.Readings, listedAt("app:a", api.FakeClock.Now(), 1), listedAt("app:b", api.FakeClock.Now(), 1))
		api.Refresh(t) // which takes up the new base
	}
	require.Contains(t, api.Refusal(t, `{`+next(now)+` {totalCount}}`, nil), "CURSOR_EXPIRED")
}

func TestErrorsCarryACode(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 12))
	require.Contains(t, api.Refusal(t, `{entities {totalCount}}`, nil), "UNAVAILABLE")
	apitest.Add(t, api, facts.Readings, listedAt("app:a", june(1, 0), 1))
	for query, want := range map[string]string{
		`{`:                                                    "GRAPHQL_PARSE_FAILED",
		`{nothing}`:                                            "GRAPHQL_VALIDATION_FAILED",
		`{entity(id: "a") {id}}`:                               "BAD_USER_INPUT: unknown id prefix",
		`{entities(asOf: "noon") {asOf}}`:                      "BAD_USER_INPUT",
		`{entities(first: 501) {asOf}}`:                        "LIMIT_EXCEEDED: first is 501, and the limit is 500",
		`{entities(first: -1) {asOf}}`:                         "BAD_USER_INPUT",
		`{entities(after: "x") {asOf}}`:                        "BAD_CURSOR",
		`{entities(orderBy: RELEVANCE){asOf}}`:                 "BAD_USER_INPUT: the order RELEVANCE needs filter.search",
		`{entities(asOf: "0001-01-02T00:00:00Z") {asOf}}`:      "BAD_USER_INPUT: asOf must be in the years 1971 to 2099",
		`{entities(filter: {score: {min: 2, max: 1}}) {asOf}}`: "BAD_USER_INPUT: score: min is greater than max",
		`{entity(id: "app:a") {signalSeries(signal: "stars") {value}}}`:             `BAD_USER_INPUT: unknown signal "stars"`,
		`{entity(id: "app:a") {scoreSeries(from: "2020-01-01T00:00:00Z") {value}}}`: "LIMIT_EXCEEDED",
	} {
		require.Contains(t, api.Refusal(t, query, nil), want, query)
	}
	for _, kinds := range []any{"application", []string{"application"}} {
		require.Contains(t, api.Refusal(t, `query($f: EntityFilter) {entities(filter: $f) {asOf}}`, apitest.Variables{"f": apitest.Variables{"kinds": kinds}}),
			`BAD_USER_INPUT: the variable $f.kinds[0] is "application", and must be one of APPLICATION`)
	}
}
