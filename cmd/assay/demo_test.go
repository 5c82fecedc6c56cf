package main

import (
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/internal/store/analyst"
)

// codeBlocks gives the fenced blocks of one language in a page.
func codeBlocks(t *testing.T, page, language string) (blocks []string) {
	text, err := os.ReadFile("../../" + page)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	require.NotEmpty(t, blocks, page)
	return blocks
}

// printedLogin is the analyst's login as `assay analyst` prints it.
func printedLogin(p *program, flags ...string) analyst.Login {
	details := p.run(append([]string{"analyst"}, flags...)...)
	value := func(name string) string {
		return regexp.MustCompile(`(?m)^` + name + ` +(\S+)`).FindStringSubmatch(details)[1]
	}
	return analyst.Login{URL: value("HTTP"), Database: value("Database"), User: value("User"), Password: value("Password")}
}

func selectRows(t *testing.T, login analyst.Login, sql string) []map[string]any {
	t.Helper()
	var out strings.Builder
	query := analyst.Query{SQL: sql, Format: "JSONEachRow", Settings: map[string]string{"output_format_json_array_of_rows": "1"}}
	require.NoError(t, login.Run(t.Context(), query, &out), sql)
	var rows []map[string]any
	require.NoError(t, json.Unmarshal([]byte(out.String()), &rows))
	return rows
}

// One demo serves every kind of reader, since starting one is the dearest thing that these tests do.
func TestTheDemo(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	adminKey := strings.TrimSpace(p.run("keys", "create", "reader", "--scope", "admin", "--demo"))
	s := p.serve("demo")
	login := printedLogin(p, "--demo")
	s.await(t, `{report(week: "latest") {revision}}`, `{"report":{"revision":1}}`)
	s.await(t, `{entity(id: "mcp:example.simulated/open") {service {packages {registryType}}}}`, `{"entity":{"service":{"packages":[{"registryType":"oci"}]}}}`)
	s.await(t, `{entities(filter: {payers: {min: 1}}, first: 1) {pageInfo {hasNextPage}}}`, `{"entities":{"pageInfo":{"hasNextPage":true}}}`)
	t.Run("documented GraphQL", func(t *testing.T) { documentedQueriesAnswer(t, s) })
	t.Run("a monitor with an incident", func(t *testing.T) {
		s.await(t, `{incidents(monitored: true, first: 1) {nodes {entity {id monitor {everySeconds}}}}}`,
			`{"incidents":{"nodes":[{"entity":{"id":"mcp:example.simulated/billing","monitor":{"everySeconds":5}}}]}}`)
	})
	t.Run("released routes", func(t *testing.T) { releasedRoutesAnswer(t, s) })
	t.Run("links", func(t *testing.T) { followLinks(t, s) })
	t.Run("browser", func(t *testing.T) { browse(t, s, login) })
	t.Run("MCP", func(t *testing.T) { toolsAnswer(t, s) })
	t.Run("MCP knows its caller", func(t *testing.T) {
		ask := func(key string) bool {
			result, err := connectMCP(t, s, key).CallTool(t.Context(), &mcp.CallToolParams{Name: "graphql", Arguments: map[string]string{"query": "{feedback {id}}"}})
			require.NoError(t, err)
			return !result.IsError
		}
		require.True(t, ask(adminKey))
		require.False(t, ask(""))
	})
	t.Run("reference", func(t *testing.T) {
		_, text := s.get(t, "/schema.graphql")
		schema, err := gqlparser.LoadSchema(&ast.Source{Input: text})
		require.NoError(t, err)
		require.NotNil(t, schema.Query.Fields.ForName("verify"))
		require.NotContains(t, text, "goModel")
		_, text = s.get(t, "/dictionary.md")
		require.Contains(t, text, "| `verify(maxAge:)` | `Int` | The oldest knowledge")
		_, guide := s.get(t, "/llms.txt")
		for _, link := range regexp.MustCompile(`\]\((/\w+[./][^)]+)\)`).FindAllStringSubmatch(guide, -1) {
			status, _ := s.get(t, link[1])
			require.Equal(t, http.StatusOK, status, link[1])
		}
	})
	require.NoError(t, s.process.Process.Signal(os.Interrupt))
	require.NoError(t, s.process.Wait(), s.output())

	// With no server running, this writes the rest of the score history at once.
	leaderboard := codeBlocks(t, "docs/using/sql.md", "sql")[4]
	require.Len(t, strings.Split(strings.TrimSpace(p.run("sql", "--demo", leaderboard)), "\n"), 10)
	p.env = append(p.env, "ASSAY_DEMO=true")
	p.serve("serve")
	t.Run("cookbook", func(t *testing.T) {
		for _, sql := range append(codeBlocks(t, "docs/using/sql.md", "sql"), codeBlocks(t, "docs/using/questions.md", "sql")...) {
			rows := selectRows(t, login, sql)
			require.NotEmpty(t, rows, sql)
			for _, row := range rows {
				require.Equal(t, row["published"], row["reproduced"], sql)
			}
		}
	})
}

func documentedQueriesAnswer(t *testing.T, s *serving) {
	for _, page := range []string{
		"docs/using/agents.md", "docs/using/api.md", "docs/using/questions.md", "docs/using/import.md", "docs/using/web.md", "docs/running/listings.md",
		"docs/method/checks.md", "docs/method/evidence.md", "docs/method/search.md", "internal/serve/reference/llms.txt",
	} {
		for _, query := range codeBlocks(t, page, "graphql") {
			reply := s.Ask(t, query, nil)
			require.Empty(t, reply.Errors, query)
			require.NotRegexp(t, `^\{"\w+":(null|\[\]|\{"nodes":\[\])`, string(reply.Data), query)
		}
	}
	var best struct {
		Entities struct {
			Nodes []struct{ Price struct{ USD float64 } }
		}
		Leaderboard struct {
			Nodes []struct {
				Entity struct {
					UsdPerMillionTokens float64
					Benchmarks          []struct{ Score float64 }
				}
			}
		}
	}
	queries := codeBlocks(t, "docs/using/agents.md", "graphql")
	s.Query(t, queries[0], nil, &best)
	require.InDelta(t, 0.005, best.Entities.Nodes[0].Price.USD, 0.0049)
	s.Query(t, queries[1], nil, &best)
	require.InDelta(t, 2.5, best.Leaderboard.Nodes[0].Entity.UsdPerMillionTokens, 2.49)
	require.NotEmpty(t, best.Leaderboard.Nodes[0].Entity.Benchmarks)
	require.Contains(t, string(s.Ask(t, queries[2], nil).Data), `"verdict":"PRICE_MISMATCH"`)
	s.Expect(t, `{entities(filter: {usdPerMillionTokens: {min: 1e9}}) {totalCount}}`, `{"entities": {"totalCount": 0}}`)
}

// bearer sends a key, if there is one.
type bearer string

func (key bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	if r = r.Clone(r.Context()); key != "" {
		r.Header.Set("Authorization", "Bearer "+string(key))
	}
	return http.DefaultTransport.RoundTrip(r)
}

func connectMCP(t *testing.T, s *serving, key string) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: s.base + "/mcp", HTTPClient: &http.Client{Transport: bearer(key)}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func toolsAnswer(t *testing.T, s *serving) {
	session, called := connectMCP(t, s, ""), map[string]bool{}
	call := func(tool, arguments string, fails bool) string {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		require.NoError(t, err)
		text := result.Content[0].(*mcp.TextContent).Text
		require.Equal(t, fails, result.IsError, text)
		require.Equal(t, fails, result.StructuredContent == nil, text)
		called[tool] = true
		return text
	}
	found := call("search", `{"task": "web-search", "network": "base", "passing": true, "maxUsdPerCall": 0.01, "orderBy": "price", "limit": 1}`, false)
	require.Contains(t, found, `"untrustedName"`)
	require.Less(t, len(found), 1500)
	referral := regexp.MustCompile(`"referral":"([^"]+)"`).FindStringSubmatch(found)[1]
	for _, c := range []struct{ tool, arguments, want string }{
		{"search", `{"text": "walrus"}`, `"hint"`},
		{"get", `{"id": "Alder Large"}`, `"pillars"`},
		{"verify", `{"url": "https://api.heron.example/search", "network": "solana", "maxAge": 60}`, `"verdict":"NETWORK_MISMATCH"`},
		{"compare", `{"ids": ["model:alder.example/alder-large", "model:alder.example/alder-mini"]}`, `"winsA"`},
		{"groups", `{"by": ["provider"], "orderBy": "pass_rate", "ascending": true, "minChecks": 20, "step": "week"}`, `"latencyP95Ms"`},
		{"groups", `{"of": "signal", "signal": "github_stars", "by": ["TAG"]}`, `"median"`},
		{"groups", `{"of": "changes", "types": ["ADDED"], "step": "WEEK"}`, `"count"`},
		{"leaderboard", `{"category": "coding", "maxUsdPerMillionTokens": 5}`, `"onPriceFrontier":true`},
		{"search", `{"kind": "application", "limit": 1}`, `"rank":1`},
		{"changes", `{}`, `"hasMore":false`},
		{"report", `{"section": "outages"}`, `"failed_checks"`},
		{"graphql", `{"query": "query($n: Int) {entities(first: $n) {nodes {id}}}", "variables": {"n": 1}}`, `"id"`},
		{"search", `{"text": "weathr for my city", "kind": "mcp_server"}`, `"untrustedTool":"weather"`},
		{"tools", `{"id": "mcp:example.basalt/extract"}`, `"READ_ONLY_HINT_LOST"`},
		{"tools", `{"id": "mcp:example.basalt/extract", "name": "history"}`, `inputSchema`},
		{"verify", `{"url": "mcp:example.basalt/extract", "toolsDigest": "` + strings.Repeat("0", 64) + `"}`, `"verdict":"TOOLS_CHANGED"`},
		{"send_feedback", `{"kind": "worked", "referral": "` + referral + `"}`, `"entityId":"x402:`},
		{"send_feedback", `{"kind": "IDEA", "message": "more"}`, `"id"`},
	} {
		require.Contains(t, call(c.tool, c.arguments, false), c.want)
	}
	for _, c := range []struct{ tool, arguments, want string }{
		{"groups", `{"signal": "github_stars"}`, "signal (which takes"},
		{"search", `{"limit": 501}`, "LIMIT_EXCEEDED"},
		{"search", `{"limit": 500}`, "the limit is 64"},
		{"send_feedback", `{"kind": "FAILED"}`, "not a referral"},
		{"graphql", `{"query": "mutation {optOut(host: \"a.example\") {host}}"}`, "only queries"},
	} {
		require.Contains(t, call(c.tool, c.arguments, true), c.want)
	}
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		require.True(t, called[tool.Name], tool.Name)
	}
}
