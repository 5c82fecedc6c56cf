package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/stretchr/testify/require"
)

func (p *program) key(scope string) string {
	return strings.TrimSpace(p.run("keys", "create", "test", "--scope", scope))
}

// setting is the value of one of the program's environment variables.
func (p *program) setting(name string) (value string) {
	for _, entry := range p.env {
		if rest, found := strings.CutPrefix(entry, name+"="); found {
			value = rest
		}
	}
	return value
}

func (s *serving) stop(t *testing.T) {
	t.Helper()
	require.NoError(t, s.process.Process.Signal(syscall.SIGTERM))
	require.NoError(t, s.process.Wait(), s.output())
}

// post gives the status 0 if no reply came.
func post(t *testing.T, address, key string, body io.Reader) (status int, reply string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, body)
	if err != nil {
		return 0, err.Error()
	}
	request.Header = http.Header{"Authorization": {"Bearer " + key}, "Content-Type": {"application/json"}}
	if strings.HasSuffix(address, "/mcp") {
		request.Header.Set("Accept", "application/json, text/event-stream")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (s *serving) push(t *testing.T, key, kind, rows string) {
	t.Helper()
	status, reply := post(t, s.base+"/ingest/"+kind, key, strings.NewReader(rows))
	require.Equal(t, http.StatusOK, status, reply)
}

func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waiting for %s", what)
	}
}

func (s *serving) awaitMetric(t *testing.T, line string) {
	t.Helper()
	waitFor(t, line, func() bool {
		_, metrics := s.get(t, "/metrics")
		return strings.Contains(metrics, line)
	})
}

func connect(t *testing.T, dsn string) clickhouse.Conn {
	t.Helper()
	options, err := clickhouse.ParseDSN(dsn)
	require.NoError(t, err)
	conn, err := clickhouse.Open(options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

var startingHour = time.Now().UTC().Truncate(time.Hour)

func wholeHoursAgo(hours int) string {
	return startingHour.Add(-time.Duration(hours) * time.Hour).Format(time.RFC3339)
}

func someProbes() string {
	return fmt.Sprintf("entity,at,passed,latency_ms\nservice:api,%s,yes,40\nservice:api,%s,no,\n", wholeHoursAgo(50), wholeHoursAgo(3))
}

const (
	countsQuery = `{entity(id:"service:api"){availability{passed failed}}}`
	someCounts  = `{"entity":{"availability":{"passed":1,"failed":1}}}`
)

// dump gives all of a table's rows, without the times at which they were computed.
func dump(t *testing.T, conn clickhouse.Conn, from string) (rows string) {
	t.Helper()
	err := conn.QueryRow(t.Context(), `SELECT toString(arraySort(groupArray(toString(tuple(*))))) FROM (SELECT * EXCEPT (computed_at, generation, base, as_of) FROM `+from+`)`).Scan(&rows)
	require.NoError(t, err)
	return rows
}
