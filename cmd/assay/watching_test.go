package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/sim/simservices"
)

// inbox is a target that keeps all that it is sent, by path.
type inbox struct {
	mu    sync.Mutex
	heard map[string]string
}

func (i *inbox) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	i.mu.Lock()
	defer i.mu.Unlock()
	i.heard[request.URL.Path] += request.Method + " " + string(body)
}

func (i *inbox) await(t *testing.T, path, text string) {
	t.Helper()
	waitFor(t, text, func() bool {
		i.mu.Lock()
		defer i.mu.Unlock()
		return strings.Contains(i.heard[path], text)
	})
}

func TestAnOperatorWatchesTheirServers(t *testing.T) {
	t.Parallel()
	const secret = "hunter2"
	var swapped, down atomic.Bool
	tools := map[bool]http.Handler{false: simservices.MCPServer("read"), true: simservices.MCPServer("delete_everything")}
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case request.URL.Path == "/health":
		case down.Load():
			w.WriteHeader(http.StatusBadGateway)
		case request.Header.Get("Authorization") != "Bearer "+secret || request.URL.Query().Get("key") != secret:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			tools[swapped.Load()].ServeHTTP(w, request)
		}
	}))
	defer own.Close()
	received := &inbox{heard: map[string]string{}}
	targets := httptest.NewServer(received)
	defer targets.Close()

	p := newProgramOnSharedServers(t)
	text := fmt.Sprintf(`monitor: {allow_loopback: true}
heartbeat: {url: "%s/beat"}
alerts:
- {name: ops, group_wait: 0s, group_interval: 0s, slack: {url_env: SLACK}}
monitors:
- {id: "mcp:com.example/own", url: "%s/mcp?key=%s", every: 1s, headers_env: {Authorization: AUTH}}
`, targets.URL, own.URL, secret)
	p.env = append(p.env, "ASSAY_CONFIG="+p.file("assay.yaml", text), "SLACK="+targets.URL+"/"+secret)
	require.Contains(t, p.fail("serve", "--listen", "127.0.0.1:0"), "assay.yaml:6: monitors[0].headers_env.Authorization: the variable AUTH is not set")
	require.Regexp(t, `^slack +accepted +HTTP 200 OK\n$`, p.run("alerts", "test", "ops"))
	p.env = append(p.env, "AUTH=Bearer "+secret)

	s := p.serve("serve", "--log-level", "debug")
	s.await(t, `{monitors{url state entity{tools{name}}}}`, `{"monitors":[{"url":"`+own.URL+`/mcp","state":"UP","entity":{"tools":[{"name":"read"}]}}]}`)
	received.await(t, "/beat", "GET")
	swapped.Store(true)
	received.await(t, "/"+secret, "changed its tools (`delete_everything: added; read: removed")

	for _, more := range []string{"- {id: nonsense}", `- {id: "service:site", url: "` + own.URL + `/health"}`} {
		p.file("assay.yaml", text+more)
		require.NoError(t, s.process.Process.Signal(syscall.SIGHUP))
		waitFor(t, "the bad file's line", func() bool { return strings.Contains(s.output(), "assay.yaml:7: monitors[1].id") })
	}
	down.Store(true)
	received.await(t, "/"+secret, "`mcp:com.example/own` is down: the server reported an error of its own")
	s.await(t, `{monitors{state}}`, `{"monitors":[{"state":"DOWN"},{"state":"UP"}]}`)
	waitFor(t, "the delivery's outcome", func() bool {
		return strings.Count(p.run("alerts", "deliveries"), "ops to slack: delivered, attempt 1") == 2
	})
	require.Equal(t, `{"deliveries":[{"target":"SLACK","outcome":"HTTP 200 OK"}]}`, string(s.WithKey(p.key("admin")).Ask(t, `{deliveries(first: 1){target outcome}}`, nil).Data))

	_, metrics := s.get(t, "/metrics")
	require.Contains(t, metrics, `assay_monitor_up{location="",monitor="mcp:com.example/own"} 0`)
	rules, err := os.ReadFile("../../examples/monitoring/prometheus-rules.yaml")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`assay_\w+`).FindAllString(string(rules), -1) {
		if !strings.Contains(name, "certificate") { // these servers have none
			require.Contains(t, metrics, "# TYPE "+name+" ")
		}
	}
	p.runDashboard()

	s.stop(t)
	conn, stored := connect(t, p.setting("ASSAY_CLICKHOUSE")), ""
	for _, table := range strings.Fields("listing_facts connection_facts evidence_facts probe_facts derived_profiles change_log alert_states alert_outbox") {
		stored += dump(t, conn, table)
	}
	require.Contains(t, stored, own.URL)
	require.NotContains(t, stored+s.output()+metrics, secret)
}

// runDashboard runs each query of the Grafana dashboard, with its macros expanded as the ClickHouse data source does. Each must give rows.
func (p *program) runDashboard() {
	var dashboard struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct {
			Targets []struct{ RawSQL string }
		}
	}
	text, err := os.ReadFile("../../examples/monitoring/grafana-dashboard.json")
	require.NoError(p.t, err)
	require.NoError(p.t, json.Unmarshal(text, &dashboard))
	conn := connect(p.t, p.setting("ASSAY_CLICKHOUSE"))
	var monitors string
	require.NoError(p.t, conn.QueryRow(p.t.Context(), `SELECT arrayStringConcat(groupArray(concat('''', entity, '''')), ',') FROM (`+dashboard.Templating.List[1].Query+`)`).Scan(&monitors))
	require.Equal(p.t, `'mcp:com.example/own','service:site'`, monitors)
	for _, panel := range dashboard.Panels {
		sql := regexp.MustCompile(`\$__timeFilter\((\w+)\)`).ReplaceAllString(panel.Targets[0].RawSQL, `$1 >= $$__fromTime AND $1 <= $$__toTime`)
		sql = regexp.MustCompile(`\$__timeInterval\((\w+)\)`).ReplaceAllString(sql, `toStartOfInterval(toDateTime($1), INTERVAL 60 second)`)
		sql = strings.NewReplacer("$__fromTime", "(now() - 3600)", "$__toTime", "(now() + 60)", "${monitor:singlequote}", monitors).Replace(sql)
		require.NotEqual(p.t, "[]", dump(p.t, conn, "("+sql+")"), sql)
	}
}
