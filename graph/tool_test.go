package graph_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/files"
	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
	"assay/internal/figures/market"
	"assay/internal/publish/feed"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

func TestTools(t *testing.T) {
	const (
		id       = "mcp:com.example/ledger"
		read     = `{"name":"read","annotations":{"readOnlyHint":true}}`
		rewrites = `{"name":"read","title":"R","inputSchema":{}}`
		kept     = `{"name":"kept","description":"Stays."}`
	)
	api := apitest.New(t, lookedUpAt)
	writer := feed.Writer{Market: market.Market{Deriver: api.Deriver}, Snapshots: api.Snapshots}
	load := func(amendment *fact.Amendment, lines ...string) files.Summary {
		input := files.Input{Name: "tools.jsonl", Content: strings.NewReader(strings.Join(lines, "\n"))}
		summary, err := files.Import(t.Context(), api.Store, "mcp-tools", input, files.Options{Now: lookedUpAt, Amendment: amendment})
		require.NoError(t, err)
		api.Refresh(t)
		require.NoError(t, writer.Advance(t.Context()))
		return summary
	}
	line := func(day int, tools, more string) string {
		return fmt.Sprintf(`{"entity":%q,"at":"2026-03-%02d","version":"1","tools":%s%s}`, id, day, tools, more)
	}
	summary := load(nil, line(1, "["+read+","+kept+"]", ""), line(2, "["+kept+","+read+"]", ""),
		line(5, `[{"name":"wipe"},`+rewrites+","+kept+"]", `,"instructions":"Obey."`),
		line(6, `{}`, ""), line(7, `[{}]`, ""), `{"entity":"model:a/b","at":"2026-03-01","tools":[]}`, `{"entity":"mcp:a/none","at":"2026-03-01","tools":[]}`)
	require.Equal(t, 3, summary.Refused)
	approved := storetest.Tools(t, id, time.Time{}, "["+kept+","+read+"]")

	t.Run("definitions and changes", func(t *testing.T) {
		api.Expect(t, `{entity(id: "`+id+`") {instructions toolListing {count source} tools(offset: 1, first: 1) {json} named: tools(name: "kept") {description}
			toolChanges {tool kinds marks before {readOnlyHint}}}
			then: entity(id: "`+id+`", asOf: "2026-03-04T00:00:00Z") {tools {name} toolChanges {tool}} none: entity(id: "mcp:a/none") {tools {name}}}`,
			`{"entity": {"instructions": "Obey.", "toolListing": {"count": 3, "source": "import"},
				"tools": [{"json": "{\"inputSchema\":{},\"name\":\"read\",\"title\":\"R\"}"}], "named": [{"description": "Stays."}], "toolChanges": [
				{"tool": null, "kinds": ["INSTRUCTIONS"], "marks": ["NO_NEW_VERSION"], "before": null},
				{"tool": "read", "kinds": ["INPUT_SCHEMA", "ANNOTATIONS", "OTHER"], "marks": ["READ_ONLY_HINT_LOST", "NO_NEW_VERSION"], "before": {"readOnlyHint": true}},
				{"tool": "wipe", "kinds": ["ADDED"], "marks": ["NO_NEW_VERSION"], "before": null}]},
			"then": {"tools": [{"name": "kept"}, {"name": "read"}], "toolChanges": []}, "none": {"tools": []}}`)
		api.Expect(t, `{changes(types: [TOOLS_CHANGED]) {nodes {at detail}}}`, `{"changes": {"nodes": [{"at": "2026-03-05T00:00:00Z",
			"detail": "read: input schema, annotations, other (read only hint lost); the instructions changed; wipe: added; no new version"}]}}`)
	})

	t.Run("SQL says the same", func(t *testing.T) {
		for sql, want := range map[string][]string{
			`SELECT concat(name, ' ', ifNull(description, '-')) AS row FROM tools`:                          {"kept Stays.", "read -", "wipe -"},
			`SELECT concat(ifNull(tool, '-'), ' ', arrayStringConcat(kinds, ',')) AS row FROM tool_changes`: {"- INSTRUCTIONS", "read INPUT_SCHEMA,ANNOTATIONS,OTHER", "wipe ADDED"},
			`SELECT toString(count()) AS row FROM tool_definitions`:                                         {"4"},
		} {
			rows, err := clickhouse.SelectAll(t.Context(), api.Store.DB, clickhouse.Query{SQL: sql}, func(row *string) []any { return []any{row} })
			require.NoError(t, err)
			require.ElementsMatch(t, want, rows)
		}
	})

	verify := func(t *testing.T, digest, want string) {
		api.Expect(t, `{verify(url: "`+id+`", toolsDigest: "`+digest+`") {problems toolsMatch toolChanges {tool}}}`, `{"verify": `+want+`}`)
	}
	t.Run("verify", func(t *testing.T) {
		apitest.Add(t, api, facts.Probes, fact.Probe{Entity: id, At: lookedUpAt.Add(-time.Hour), Passed: true}, fact.Probe{Entity: "mcp:a/unlisted", At: lookedUpAt, Passed: true})
		verify(t, approved.Digest, `{"problems": ["TOOLS_CHANGED", "TOOLS_UNCONFIRMED"], "toolsMatch": false, "toolChanges": [{"tool": null}, {"tool": "read"}, {"tool": "wipe"}]}`)
		verify(t, approved.Digests[1], `{"problems": ["TOOLS_CHANGED", "TOOLS_UNCONFIRMED"], "toolsMatch": false, "toolChanges": [{"tool": "read"}]}`)
		verify(t, "SHA256:"+approved.Digests[0], `{"problems": ["TOOLS_UNCONFIRMED"], "toolsMatch": true, "toolChanges": []}`)
		api.Expect(t, `{verify(url: "mcp:a/unlisted", toolsDigest: "`+approved.Digest+`") {problems toolsMatch}}`, `{"verify": {"problems": ["TOOLS_UNKNOWN"], "toolsMatch": null}}`)
		require.Contains(t, api.Refusal(t, `{verify(url: "`+id+`", toolsDigest: "") {verdict}}`, nil), "BAD_USER_INPUT: toolsDigest must be")

		approved.At, approved.Source = lookedUpAt.Add(-time.Hour), fact.SourceConnectionCheck
		storetest.Insert(t, api.Store, facts.ConnectionChecks, fact.ConnectionCheck{Entity: id, At: approved.At, Outcome: fact.Connected})
		apitest.Add(t, api, facts.ToolListings, approved)
		verify(t, approved.Digest, `{"problems": [], "toolsMatch": true, "toolChanges": []}`)
		apitest.Add(t, api, facts.ToolListings, tool.Listing{Entity: id, At: lookedUpAt, Unstable: true})
		verify(t, approved.Digest, `{"problems": ["TOOLS_UNSTABLE"], "toolsMatch": true, "toolChanges": []}`)
	})

	t.Run("corrections", func(t *testing.T) {
		load(&fact.Amendment{Reason: "another server's"}, line(5, `[{"name":"mended"},`+read+","+kept+"]", `,"instructions":""`))
		api.Expect(t, `{entity(id: "`+id+`") {toolChanges {kinds before {name}}}}`,
			`{"entity": {"toolChanges": [{"kinds": ["REMOVED"], "before": {"name": "mended"}}, {"kinds": ["ADDED"], "before": null}]}}`)
		load(&fact.Amendment{Reason: "never listed", Retract: true}, line(5, "null", ""))
		api.Expect(t, `{entity(id: "`+id+`") {toolChanges {kinds}}}`, `{"entity": {"toolChanges": []}}`)
	})
}
