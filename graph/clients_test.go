package graph_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/limits/access"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
)

func TestClients(t *testing.T) {
	api := guardedAPI(t, config.Access{WithoutKey: config.RateLimit{PerMinute: new(20)}})
	var readings []fact.Reading
	for i, name := range strings.Fields("a b c d e") {
		id := fact.ID("app:" + name)
		readings = append(readings, fact.Reading{Entity: id, Signal: "github_stars", At: accessNow.AddDate(0, 0, -5), Value: 1},
			fact.Reading{Entity: id, Signal: "github_stars", At: accessNow, Value: float64(100 + i)})
	}
	apitest.Add(t, api, facts.Readings, readings...)
	nextMinute := func(t *testing.T) { // for a new allowance
		api.FakeClock.Advance(time.Minute)
		api.Refresh(t)
	}
	post := func(t *testing.T, c apitest.Client, body string) httpReply {
		return sendHTTP(t, c, http.MethodPost, c.URL, strings.NewReader(body))
	}

	t.Run("an error stays in its field", func(t *testing.T) {
		const panels = `{bad: entities(first: 501) {totalCount} good: entities {totalCount}}`
		reply := api.Ask(t, panels, nil)
		require.JSONEq(t, `{"bad": null, "good": {"totalCount": 5}}`, string(reply.Data))
		require.Len(t, reply.Errors, 1)
		require.Contains(t, post(t, api.Client, `{"query": "`+panels+`", "onError": "PROPAGATE"}`).body, `"data":null`)
		require.Equal(t, "null", string(api.Ask(t, `{entities(first: 501) {totalCount}}`, nil).Data))
	})
	t.Run("a date is a time", func(t *testing.T) {
		api.Expect(t, `{entities(asOf: "2026-03-07") {asOf}}`, `{"entities": {"asOf": "2026-03-07T00:00:00Z"}}`)
		require.Contains(t, api.Refusal(t, `{entities(asOf: "7 March") {asOf}}`, nil), "BAD_USER_INPUT: a Time must be a date such as")
	})
	t.Run("a wrong variable is named", func(t *testing.T) {
		const query = `query($n: Int!, $t: Time, $f: EntityFilter) {entities(first: $n, asOf: $t, filter: $f) {totalCount}}`
		for variables, want := range map[string]string{
			`{"n": 2.5}`:            "GRAPHQL_VALIDATION_FAILED: the variable $n is 2.5, and must be a whole number",
			`{}`:                    "the variable $n is required, and must be a whole number",
			`{"n": 1, "t": "soon"}`: `BAD_USER_INPUT: the variable $t is "soon", and must be a date such as`,
			`{"n": 1, "f": {"score": {"min": "low"}}}`:                `the variable $f.score.min is "low", and must be a number`,
			`{"n": 1, "f": {"kinds": ["APPLICATION", "mcp_server"]}}`: `the variable $f.kinds[1] is "mcp_server", and must be one of APPLICATION, `,
			`{"n": 1, "f": {"kind": "APPLICATION"}}`:                  `the variable $f has the unknown field "kind", and must be an object with some of the fields kinds, `,
		} {
			var decoded apitest.Variables
			require.NoError(t, json.Unmarshal([]byte(variables), &decoded))
			require.Contains(t, api.Refusal(t, query, decoded), want)
		}
	})
	t.Run("backward paging", func(t *testing.T) {
		page := func(arguments string) (ids, start, end string) {
			var reply struct {
				Entities struct {
					Nodes    []struct{ ID string }
					PageInfo struct {
						HasPreviousPage, HasNextPage bool
						StartCursor, EndCursor       string
					}
				}
			}
			api.Query(t, `{entities(`+arguments+`) {nodes {id} pageInfo {hasPreviousPage hasNextPage startCursor endCursor}}}`, nil, &reply)
			info := reply.Entities.PageInfo
			return fmt.Sprint(info.HasPreviousPage, reply.Entities.Nodes, info.HasNextPage), info.StartCursor, info.EndCursor
		}
		ids, d, _ := page(`last: 2`)
		require.Equal(t, "true [{app:d} {app:e}] false", ids)
		ids, b, _ := page(fmt.Sprintf(`last: 2, before: %q`, d))
		require.Equal(t, "true [{app:b} {app:c}] true", ids)
		ids, _, a := page(fmt.Sprintf(`last: 2, before: %q`, b))
		require.Equal(t, "false [{app:a}] true", ids)
		ids, _, _ = page(fmt.Sprintf(`after: %q, before: %q`, a, d))
		require.Equal(t, "true [{app:b} {app:c}] true", ids)
		require.Contains(t, api.Refusal(t, fmt.Sprintf(`{entities(orderBy: SCORE, before: %q) {totalCount}}`, d), nil), "BAD_CURSOR")
		require.Contains(t, api.Refusal(t, `{entities(last: 501) {totalCount}}`, nil), "LIMIT_EXCEEDED: last is 501")
	})
	t.Run("GET can be cached", func(t *testing.T) {
		get := func(c apitest.Client, query string, headers ...string) httpReply {
			return sendHTTP(t, c, http.MethodGet, c.URL+"?query="+url.QueryEscape(query), nil, headers...)
		}
		const list = `{entities {nodes {id}}}`
		first := get(api.Anonymous(), list)
		require.Equal(t, "public, max-age=5", first.header.Get("Cache-Control"))
		require.Contains(t, first.header.Values("Vary"), "Accept, Authorization")
		again := get(api.WithScope(t, access.Read), list, "If-None-Match", first.header.Get("ETag"))
		require.Equal(t, []any{http.StatusNotModified, "", "private, max-age=5"}, []any{again.status, again.body, again.header.Get("Cache-Control")})
		require.Equal(t, http.StatusOK, get(api.Client, `{entities {nodes {name}}}`, "If-None-Match", first.header.Get("ETag")).status)
		require.Equal(t, "private, no-cache", get(api.Client, `{feedback {id}}`).header.Get("Cache-Control"))
		require.Equal(t, "no-store", get(api.Client, `{entities(first: 501) {totalCount}}`).header.Get("Cache-Control"))
	})
	t.Run("a refusal has its status and no data", func(t *testing.T) {
		reply := sendQuery(t, api.Anonymous(), `{feedback {id}}`, "Accept", "application/graphql-response+json")
		require.Equal(t, http.StatusUnauthorized, reply.status)
		require.NotContains(t, reply.body, `"data"`)
	})
	t.Run("a batch has the limits of a request", func(t *testing.T) {
		codes := func(c apitest.Client, queries ...string) (all []string) {
			var replies []apitest.Reply
			reply := post(t, c, `[{"query": "`+strings.Join(queries, `"}, {"query": "`)+`"}]`)
			require.NoError(t, json.Unmarshal([]byte(reply.body), &replies), reply.body)
			for _, r := range replies {
				if all = append(all, string(r.Data)); len(r.Errors) > 0 {
					all[len(all)-1] = r.Errors[0].Extensions.Code
				}
			}
			return all
		}
		const dear, simulated = `{entities(first: 500) {nodes {scoreSeries {pillars {a: value b: value c: value}}}}}`, `{"simulated":false}`
		got := codes(api.Client, `{nothing}`, dear, dear, `{simulated}`)
		require.Equal(t, []string{"GRAPHQL_VALIDATION_FAILED", `{"entities"`, "LIMIT_EXCEEDED", simulated}, []string{got[0], got[1][:11], got[2], got[3]})
		nextMinute(t)
		got = codes(api.Anonymous(), strings.Fields(strings.Repeat(`{simulated} `, 21))...)
		require.Equal(t, []string{simulated, "RATE_LIMITED"}, got[19:])
		require.Contains(t, post(t, api.Client, `[`+strings.Repeat(`{"query": "{simulated}"}, `, 25)+`{"query": "{simulated}"}]`).body, "the batch has 26 operations")
		require.Equal(t, http.StatusBadRequest, post(t, api.Client, `[]`).status)
	})
	t.Run("Apollo", func(t *testing.T) {
		nextMinute(t)
		dir := t.TempDir()
		for _, name := range []string{"package.json", "cache.js", "cache.test.js"} {
			text, err := os.ReadFile("../examples/typed-client/" + name)
			require.NoError(t, err)
			if name == "package.json" { // npm would still look up the tools that the test does not need
				text = []byte(strings.Replace(string(text), `"devDependencies"`, `"unused"`, 1))
			}
			require.NoError(t, os.WriteFile(dir+"/"+name, text, 0o600))
		}
		for _, arguments := range []string{"install --ignore-scripts --no-audit --no-fund --prefer-offline", "test"} {
			command := exec.CommandContext(t.Context(), "npm", strings.Fields(arguments)...)
			command.Dir, command.Env = dir, append(os.Environ(), "ASSAY_GRAPHQL="+api.URL)
			output, err := command.CombinedOutput()
			require.NoError(t, err, string(output))
		}
	})
}
