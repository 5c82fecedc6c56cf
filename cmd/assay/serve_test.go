package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRepeatsAndResplitsCountOnce(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	rows := make([]string, 11)
	for i := range rows {
		rows[i] = fmt.Sprintf("mcp:example.a/b,%s,yes", time.Now().UTC().Add(-time.Duration(i+1)*time.Hour).Format(time.RFC3339))
	}
	load := func(rows []string) {
		p.run("import", "probes", p.file("probes.csv", "entity,at,passed\n"+strings.Join(rows, "\n")))
	}
	s := p.serve("serve")
	expect := func(n int) {
		s.await(t, `{entity(id: "mcp:example.a/b") {availability {passed}}}`, fmt.Sprintf(`{"entity":{"availability":{"passed":%d}}}`, n))
		require.Equal(t, fmt.Sprintf("%d\t%[1]d\n", n), p.run("sql", "SELECT (SELECT count() FROM probes), passed FROM windows"))
	}
	for range 4 {
		load(rows[:10])
	}
	expect(10)
	load(rows[:3])
	load(rows[3:])
	expect(11)

	for path, want := range map[string]string{"/healthz": "ok", "/readyz": "ready", "/console/": "Assay console"} {
		status, body := s.get(t, path)
		require.Equal(t, http.StatusOK, status)
		require.Contains(t, body, want)
	}
	require.Contains(t, p.fail("serve", "--listen", strings.TrimPrefix(s.base, "http://")), "choose another address with --listen")
	s.stop(t)
}

func TestSQLKeepsTheFiguresAndTheirHistoryCurrentWithoutAServer(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	midnight := time.Now().UTC().Truncate(24 * time.Hour)
	listed := func(id string, daysAgo int) string {
		return p.file("signals.csv", fmt.Sprintf("entity,signal,value,at\n%s,mcp_registry_listed,1,%s\n", id, midnight.AddDate(0, 0, -daysAgo).Format(time.DateOnly)))
	}
	const history = `SELECT entity, count(), min(rank), max(rank), any(score) FROM score_history WHERE at < today() - 1 GROUP BY entity ORDER BY entity`

	p.run("import", "signals", listed("app:b", 3))
	require.Equal(t, "\"app:b\",30,1\n", p.run("sql", "SELECT entity, score, rank FROM scores", "--format", "CSV"))
	require.Equal(t, "app:b\t48\t1\t1\t30\n", p.run("sql", history))

	p.run("import", "signals", listed("app:a", 2))
	require.Equal(t, "app:a\t24\t1\t1\t30\napp:b\t48\t1\t1\t30\n", p.run("sql", history), "a late fact")
	p.run("import", "signals", listed("app:b", 3), "--retract", "a mistake")
	require.Equal(t, "app:a\t24\t1\t1\t30\n", p.run("sql", history), "a retraction")

	require.Contains(t, p.fail("sql", "TRUNCATE TABLE reading_facts"), "readonly")
	require.Regexp(t, `^assay: Syntax error[^\n]*\n$`, p.fail("sql", "SELEC 1"))
}
