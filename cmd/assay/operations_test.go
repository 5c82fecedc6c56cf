package main

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/apitest"
)

func TestAnAPIAndAWorkerAsSeparateProcesses(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	p.env = append(p.env, "ASSAY_LOG_LEVEL=debug", "ASSAY_LOG_FORMAT=json")
	key := p.key("INGEST")
	p.run("rebuild")
	api := p.serve("serve", "--role", "api")
	api.push(t, key, "probes", someProbes())
	waitFor(t, "the lag to show", func() bool {
		_, metrics := api.get(t, "/metrics")
		return regexp.MustCompile(`\nassay_ingest_lag_seconds [2-9]`).MatchString(metrics)
	})
	api.Expect(t, countsQuery, `{"entity":null}`)

	worker := p.command("serve", "--role", "worker", "--listen", "127.0.0.1:0")
	require.NoError(t, worker.Start())
	t.Cleanup(func() { _ = worker.Wait() })
	api.await(t, countsQuery, someCounts)
	for _, line := range []string{
		"assay_ingest_lag_seconds 0\n", `result="failed"} 1`, "\nassay_snapshot_age_seconds ", "assay_source_outcome{",
		`assay_http_requests_total{route="POST /ingest/{kind}",status="200"} 1`, `assay_http_request_duration_seconds_count{route="/graphql"}`,
	} {
		api.awaitMetric(t, line)
	}
	require.Regexp(t, `(?s)ok +redis.*ok +clickhouse +version 2.*ok +figures`, p.run("doctor"))

	id, secret, _ := strings.Cut(strings.TrimPrefix(key, "assay_"), "_")
	p.run("keys", "revoke", id)
	waitFor(t, "the revocation", func() bool { return len(api.WithKey(key).Ask(t, `{simulated}`, nil).Errors) > 0 })
	listed := p.run("keys", "list")
	require.Regexp(t, id+` +ingest +20\S+ +20\S+ +test\n`, listed)

	var stored string
	require.NoError(t, connect(t, p.setting("ASSAY_CLICKHOUSE")).QueryRow(t.Context(), `SELECT toString(groupArray(tuple(*))) FROM key_events`).Scan(&stored))
	require.NotContains(t, stored+listed+api.output(), secret)
	require.Regexp(t, `"request":"\w{16}","route":"POST /ingest/\{kind\}","status":200`, api.output())
}

func TestKeysAndLimitsCoverEveryRoute(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	key := p.key("read")
	s := p.serve("serve", "--config", p.file("assay.yaml", "access: {require_key: true, without_key: {per_day: 5}}"))
	routes := []string{"/", "/mcp", "/export/entities.csv", "/reports/latest.json", "/metrics"}
	for _, want := range []int{http.StatusUnauthorized, http.StatusTooManyRequests} {
		for _, route := range routes {
			status, _ := s.get(t, route)
			require.Equal(t, want, status, route)
		}
	}
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"graphql","arguments":{"query":"{usage{count}}"}}}`
	_, reply := post(t, s.base+"/mcp", key, strings.NewReader(call))
	require.Contains(t, reply, "this key has read", "a tool runs for its caller")
}

func TestACallerWhoLeavesEndsItsSQL(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	s, conn := p.serve("serve"), connect(t, p.setting("ASSAY_CLICKHOUSE"))
	require.NoError(t, conn.Exec(t.Context(), `DROP TABLE correction_reports`))
	require.NoError(t, conn.Exec(t.Context(), `CREATE VIEW correction_reports AS
		SELECT toString(number) AS id, id AS entity, id AS state, id AS message, id AS remedy, now64(3) AS at, at AS stored_at, number AS entity_hash
		FROM system.numbers WHERE sleepEachRow(0.01) = 1 SETTINGS max_block_size = 10`))
	running := func() (found bool) {
		require.NoError(t, conn.QueryRow(t.Context(), `SELECT toBool(count()) FROM system.processes
			WHERE current_database = currentDatabase() AND query LIKE '%FROM correction' || '_reports%' AND elapsed > 0.2`).Scan(&found))
		return found
	}
	caller, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.base, "http://"))
	require.NoError(t, err)
	_, err = fmt.Fprintf(caller, "GET /graphql?query=%s HTTP/1.1\r\nHost: assay\r\n\r\n", url.QueryEscape(`{correctionReport(id:"a"){id}}`))
	require.NoError(t, err)
	waitFor(t, "the SQL to run", running)
	require.NoError(t, caller.Close())
	require.Eventually(t, func() bool { return !running() }, 20*time.Second, 50*time.Millisecond, "well before the request's own time is up")
}

func TestDoctorNamesWhatIsWrongAndNoPassword(t *testing.T) {
	t.Parallel()
	stdout, stderr, err := newProgram(t).try("doctor", "--clickhouse", "clickhouse://me:hunter2@127.0.0.1:1/assay", "--redis", "redis://:hunter2@127.0.0.1:1")
	require.Error(t, err)
	require.Regexp(t, `FAIL +redis +cannot reach Redis at 127.0.0.1:1.*\nFAIL +clickhouse +cannot reach ClickHouse`, stdout)
	require.NotContains(t, stdout+stderr, "hunter2")
}

func TestBackupWipeRestoreGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	s := p.serve("serve")
	key := p.key("admin")
	s.push(t, key, "signals", fmt.Sprintf("entity,signal,value,at\napp:a,github_stars,100,%s\napp:a,github_stars,900,%s\n", wholeHoursAgo(60), wholeHoursAgo(30)))
	s.push(t, key, "probes", someProbes())
	require.Empty(t, s.WithKey(key).Ask(t, `mutation{optOut(host:"quiet.example.com"){host}}`, nil).Errors)
	s.await(t, countsQuery, someCounts)
	everything := `{optOuts{host at} now:entities{nodes{...E}} then:entities(asOf:"` + wholeHoursAgo(40) + `"){nodes{...E}}}
		fragment E on Entity{id score{value rank} availability{passed failed latencyP50Ms}}`
	answers := func(c apitest.Client) string {
		reply := c.Ask(t, everything, nil)
		require.Empty(t, reply.Errors)
		return string(reply.Data)
	}
	before, file := answers(s.WithKey(key)), filepath.Join(t.TempDir(), "it's here.tar")
	p.run("backup", file)
	require.Contains(t, p.fail("backup", file), "it exists")
	s.stop(t)

	require.NoError(t, os.RemoveAll(p.dir))
	p.run("restore", file)
	s = p.serve("serve")
	require.JSONEq(t, before, answers(s.WithKey(key)))
	require.Equal(t, "1\n", p.run("sql", "SELECT count() > 50 FROM score_history"))
}

func TestARestoreThatCannotBeDoneChangesNothing(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	dsn := p.setting("ASSAY_CLICKHOUSE")
	database := dsn[strings.LastIndex(dsn, "/")+1:]
	good, newer := database+"-good.tar", database+"-newer.tar"
	p.run("import", "probes", p.file("probes.csv", someProbes()))
	p.run("backup", good)
	conn := connect(t, dsn)
	run := func(sql string) { require.NoError(t, conn.Exec(t.Context(), sql)) }

	run(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	require.Contains(t, p.fail("keys", "list"), "written by a newer Assay")
	run(fmt.Sprintf(`BACKUP DATABASE %s TO File('%s')`, database, newer))
	require.Contains(t, p.fail("restore", good), "pass --replace")
	p.run("restore", good, "--replace")

	require.Contains(t, p.fail("restore", newer, "--replace"), "written by a newer Assay")
	require.Contains(t, p.fail("restore", "missing.tar", "--replace"), "cannot restore missing.tar")
	require.Equal(t, "1\t1\n", p.run("sql", "SELECT passed, failed FROM windows"))

	// As a restore leaves it when it is killed.
	run(fmt.Sprintf(`RENAME DATABASE %s TO %[1]s_before_restore`, database))
	require.Contains(t, p.fail("keys", "list"), "run `assay restore` again")
	require.Contains(t, p.fail("restore", good), "pass --replace")
	require.Equal(t, "1\t1\n", p.run("sql", "SELECT passed, failed FROM windows"))
}

func TestRebuildMendsDerivedTablesUnderARunningServer(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	p.run("import", "probes", p.file("probes.csv", someProbes()))
	s, conn := p.serve("serve"), connect(t, p.setting("ASSAY_CLICKHOUSE"))
	want := dump(t, conn, "probe_weeks FINAL")
	for _, damage := range []string{
		`TRUNCATE TABLE probe_weeks`, `INSERT INTO probe_weeks (entity, week, probes) VALUES ('service:ghost', today(), 1)`,
		`INSERT INTO recorded_scores (entity, at) VALUES ('app:ghost', now() - INTERVAL 3 DAY)`,
	} {
		require.NoError(t, conn.Exec(t.Context(), damage))
	}
	p.run("rebuild")
	require.Equal(t, want, dump(t, conn, "probe_weeks FINAL"))
	require.Equal(t, "[]", dump(t, conn, "recorded_scores"))
	s.push(t, p.key("ingest"), "probes", "entity,at,passed\nservice:api,"+wholeHoursAgo(1)+",yes\n")
	s.await(t, `{entities{nodes{availability{passed}}}}`, `{"entities":{"nodes":[{"availability":{"passed":2}}]}}`)
	require.Contains(t, p.fail("restore", "any.tar", "--replace"), "stop it first")
}

func TestDoctorNamesTheSettingForAProxy(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	s := p.serve("serve")
	require.Regexp(t, `ok +proxy .*access\.trusted_proxies`, p.run("doctor"))
	s.Header = http.Header{"X-Forwarded-For": {"192.0.2.1"}}
	s.Expect(t, `{simulated}`, `{"simulated":false}`)
	require.Regexp(t, `warn +proxy .*access\.trusted_proxies`, p.run("doctor"))
}
