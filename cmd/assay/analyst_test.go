package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/store/analyst"
	"assay/internal/store/clickhouse"
)

const privateDescription = "zebrawords"

func importForAnalysts(p *program) {
	signals, probes := "entity,signal,value,at\n", "entity,at,passed,latency_ms\n"
	for i := range 40 {
		signals += fmt.Sprintf("github:o/r%d,github_stars,%d,%s\nmodel:o/m%d,openrouter_price_blended,%d,%[3]s\n", i%4, 10+i*i, wholeHoursAgo(i+1), i%3, i)
		probes += fmt.Sprintf("x402:https://s%d.example/,%s,%t,%d\n", i%3, wholeHoursAgo(i+1), i%7 != 0, 10*i)
	}
	p.run("import", "signals", p.file("signals.csv", signals))
	p.run("import", "probes", p.file("probes.csv", probes))
	p.run("import", "signals", p.file("mended.csv", "entity,signal,value,at\ngithub:o/r0,github_stars,7777,"+wholeHoursAgo(1)), "--correct", "mistyped")
	p.run("import", "schedules", p.file("schedules.csv", "entity,at,interval\nx402:https://s0.example/,"+wholeHoursAgo(45)+",hourly"))
	p.run("import", "entities", p.file("entities.jsonl", fmt.Sprintf(`{"entity": "github:o/r1", "name": "=1+1", "description": "@x \"y\",\nz", "tags": "-t|u", "at": %[1]q}
		{"entity": "github:o/r2", "status": "deprecated", "at": %[1]q}
		{"entity": "github:o/r3", "status": "deleted", "at": %[1]q}`, wholeHoursAgo(50))))
	p.run("import", "x402-list", "--at", wholeHoursAgo(50), p.file("list.json", `{"items": [{"resource": "https://s0.example/", "type": "http", "description": "`+privateDescription+`",
		"accepts": [{"scheme": "exact", "network": "base", "amount": "1234", "description": "search the web `+privateDescription+`",
		"asset": "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", "payTo": "0x5151515151515151515151515151515151515151"}]}]}`))
}

func TestAnalysts(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	importForAnalysts(p)
	p.run("sql", "SELECT count() FROM score_history")
	s, login := p.serve("serve"), printedLogin(p)
	s.Expect(t, `mutation {sendFeedback(kind: IDEA, message: "`+privateDescription+`") {entityId}}`, `{"sendFeedback": {"entityId": null}}`)
	s.Expect(t, `{search(text: "`+privateDescription+`") {totalCount}}`, `{"search": {"totalCount": 1}}`)
	t.Run("views equal the API", func(t *testing.T) { viewsEqualAPI(t, s, login) })
	t.Run("the login is confined", func(t *testing.T) { loginIsConfined(t, p, login) })
	t.Run("its limits hold whatever it sets", func(t *testing.T) { limitsHold(t, login) })
	t.Run("exports", func(t *testing.T) { exportsStream(t, p, s) })
	t.Run("commands", func(t *testing.T) {
		require.Equal(t, "a,b\n", p.run("sql", "SELECT {x:String}", "--param", "x=a,b"))
		require.Contains(t, p.fail("analyst", "grants"), "--clickhouse")
		require.Contains(t, p.fail("report", "2099-W01"), "is not over")
		require.Contains(t, p.fail("report", "latest", "--format", "xls"), "the format must be")
	})
}

func viewsEqualAPI(t *testing.T, s *serving, login analyst.Login) {
	const (
		scored, measured = `filter: {kinds: [APPLICATION, FOUNDATION_MODEL]}`, `filter: {kinds: [X402_SERVICE]}`
		scoreFields      = `score {value rank adoption: pillar(pillar: ADOPTION) {value} momentum: pillar(pillar: MOMENTUM) {value}}`
		scoreColumns     = `CAST((s.score, rank, tuple(adoption), tuple(momentum)),
			'Tuple(value Nullable(Float64), rank Nullable(UInt32), adoption Tuple(value Nullable(Float64)), momentum Tuple(value Nullable(Float64)))') AS score`
		windowFields  = `availability {health passed failed expected missed passRate bound: passRateLowerBound p95: latencyP95Ms}`
		windowColumns = `CAST((health, passed, failed, expected, missed, pass_rate, pass_rate_lower_bound, latency_p95_ms), 'Tuple(health String, passed Int32, failed Int32,
			expected Nullable(Int32), missed Nullable(Int32), passRate Float64, bound Float64, p95 Int32)') AS availability`
	)
	then := wholeHoursAgo(9)
	asOf, moment := fmt.Sprintf(`, asOf: %q`, then), `(t = parseDateTimeBestEffort('`+then+`'))`
	for _, c := range []struct{ arguments, fields, columns, from string }{
		{`first: 50`, `kind name description status tags provider corrected`, `kind, name, description, status, tags, provider, corrected`, `entities`},
		{scored, scoreFields, scoreColumns, `scores`},
		{scored + asOf, scoreFields, scoreColumns, `scores_as_of` + moment},
		{measured, windowFields, windowColumns, `windows`},
		{measured + asOf, windowFields, windowColumns, `windows_as_of` + moment},
		{`filter: {priceUsd: {min: 0}}`, `price {amount usd source}`, `CAST((amount, usd, source), 'Tuple(amount String, usd Float64, source String)') AS price`, `prices`},
	} {
		var reply struct {
			Entities struct{ Nodes []map[string]any }
		}
		s.Query(t, `{entities(`+c.arguments+`) {nodes {id `+c.fields+`}}}`, nil, &reply)
		require.NotEmpty(t, reply.Entities.Nodes)
		require.Equal(t, reply.Entities.Nodes, selectRows(t, login, `SELECT entity AS id, `+c.columns+` FROM `+c.from+` AS s ORDER BY id`), c.from)
	}
}

func loginIsConfined(t *testing.T, p *program, login analyst.Login) {
	var dialled atomic.Bool
	own := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { dialled.Store(true) }))
	defer own.Close()
	// A POST, so that it is the login that refuses, and not the method.
	post := func(sql string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, login.URL, strings.NewReader(sql))
		require.NoError(t, err)
		request.SetBasicAuth(login.User, login.Password)
		reply, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer func() { _ = reply.Body.Close() }()
		text, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		return reply.StatusCode, string(text)
	}
	var visible []string
	for _, row := range selectRows(t, login, `SELECT name, comment FROM system.tables WHERE database = currentDatabase()`) {
		require.NotEmpty(t, row["comment"])
		view := row["name"].(string)
		if visible = append(visible, view); strings.HasSuffix(view, "_as_of") {
			view += "(t = now())"
		}
		status, text := post(`SELECT * FROM ` + view)
		require.Equal(t, http.StatusOK, status, text)
		require.NotContains(t, text, privateDescription, view)
	}
	require.ElementsMatch(t, clickhouse.AnalystViews(), visible)
	require.Empty(t, selectRows(t, login, `SELECT table, name FROM system.columns WHERE database = currentDatabase() AND comment = ''`))

	for _, sql := range []string{
		`SELECT * FROM feedback_messages`, `SELECT * FROM document_texts`, `SELECT search_text FROM current_profiles`, `SELECT * FROM listings_in_force`,
		`INSERT INTO probe_facts (entity) VALUES ('x')`, `DROP VIEW scores`, `CREATE TABLE t (x Int8) ENGINE = Memory`,
		`SELECT * FROM file('` + p.file("own.txt", "x") + `', LineAsString)`, `SELECT * FROM url('` + own.URL + `', LineAsString)`,
		`SELECT 1 SETTINGS max_execution_time = 0`, `SELECT 1 SETTINGS max_memory_usage = 0`,
	} {
		_, text := post(sql)
		require.Regexp(t, "ACCESS_DENIED|READONLY|QUERY_IS_PROHIBITED|SETTING_CONSTRAINT_VIOLATION", text, sql)
	}
	require.False(t, dialled.Load())
}

func exportsStream(t *testing.T, p *program, s *serving) {
	table := func(path string) [][]string {
		status, text := s.get(t, path)
		require.Equal(t, http.StatusOK, status, text)
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		require.NoError(t, err)
		return rows
	}
	entities := table("/export/entities.csv")
	require.Len(t, entities, 10)
	require.Equal(t, []string{"github:o/r1", "APPLICATION", "'=1+1", "'@x \"y\",\nz", "", "", "ACTIVE", "'-t|u"}, entities[2][:8])
	require.Contains(t, p.run("export", "entities", "--format", "jsonl"), `"name":"=1+1"`)
	require.True(t, strings.HasPrefix(p.run("export", "evidence", "--format", "parquet"), "PAR1"))

	signals := table("/export/signals.csv?entity=GitHub:O/R0")
	require.Len(t, signals, 11)
	require.Equal(t, []string{"github:o/r0", "github_stars", "7777"}, signals[10][:3])
	require.Len(t, table("/export/probes.csv"), 41)
	require.Len(t, table("/export/probes.csv?from=2000-01-01&to=2000-01-01"), 1)
	first := table("/export/probes.csv?entity=x402:https://s0.example")
	require.Equal(t, first[:3], table("/export/probes.csv?entity=x402:https://s0.example&from="+first[1][1]+"&to="+first[3][1]))
	for path, want := range map[string]int{
		"/export/signals.csv?entity=app:none": 404, "/export/feedback.csv": 404, "/export/probes.xls": 404,
		"/export/signals.csv?entity=none": 400, "/export/probes.csv?from=1/2/2026": 400, "/export/entities.csv?from=2026-01-01": 400,
	} {
		status, _ := s.get(t, path)
		require.Equal(t, want, status, path)
	}
}

func TestGrantsForAnOutsideServerAreValidSQL(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	grants := p.run("analyst", "grants", "--analyst-user", "b`i", "--analyst-password", "a secret")
	require.NotContains(t, grants, "a secret")
	require.Equal(t, len(clickhouse.AnalystViews()), strings.Count(grants, "GRANT SELECT"))
	// The embedded engine cannot create users, so it only parses them.
	statements := strings.Split(grants, ";\n")
	require.Contains(t, p.run("sql", "SELECT formatQuerySingleLine({a:String}), formatQuerySingleLine({b:String})",
		"--param", "a="+strings.NewReplacer(`\`, `\\`, "\n", " ").Replace(statements[0]), "--param", "b="+strings.ReplaceAll(statements[1], `\`, `\\`)), "GRANT SELECT")
}
