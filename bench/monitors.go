package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"assay/bench/internal/program"
	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
	"assay/internal/platform/wait"
)

const (
	fullMonitors = 1000
	monitorEvery = 10 * time.Second
	// mostOutages are timed. It is enough for a 99th percentile.
	mostOutages = 300
)

// fleet is MCP servers on one port, and the webhook that hears of their outages.
type fleet struct {
	mu      sync.Mutex
	servers []watchedServer
	missed  int
	delays  []time.Duration
}

type watchedServer struct {
	down         bool
	checkedAt    time.Time
	failures     int
	secondFailed time.Time
}

// ServeHTTP is a server of the protocol 2025-06-18, with one tool. Each check of it has one initialize.
func (f *fleet) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var call struct {
		ID     json.RawMessage
		Method string
	}
	index, err := strconv.Atoi(strings.TrimPrefix(request.URL.Path, "/"))
	if err != nil || json.NewDecoder(request.Body).Decode(&call) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	answer := `"error":{"code":-32601,"message":"no such method"}`
	switch call.Method {
	case "initialize":
		if !f.checked(index) {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		answer = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"simulated","version":"1"}}`
	case "tools/list":
		answer = `"result":{"tools":[{"name":"search","description":"Simulated.","inputSchema":{"type":"object"}}]}`
	case "notifications/initialized":
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, call.ID, answer)
}

// checked notes a check, and tells whether the server is up.
func (f *fleet) checked(index int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, now := &f.servers[index], time.Now()
	if !s.checkedAt.IsZero() {
		f.missed += max(0, int(now.Sub(s.checkedAt).Round(monitorEvery)/monitorEvery)-1)
	}
	s.checkedAt = now
	if s.down {
		s.failures++
		if s.failures == 2 {
			s.secondFailed = now
		}
	}
	return !s.down
}

func (f *fleet) hear(w http.ResponseWriter, request *http.Request) {
	var body struct {
		Data struct{ Events []notice.Event }
	}
	text, err := io.ReadAll(request.Body)
	if err != nil || json.Unmarshal(text, &body) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range body.Data.Events {
		_, name, _ := strings.Cut(string(e.Entity), "/")
		if index, err := strconv.Atoi(name); err == nil && e.Type == fact.ChangeIncidentOpened {
			f.delays = append(f.delays, time.Since(f.servers[index].secondFailed))
		}
	}
}

// breakDown has servers fail one after another over a span, and waits until each outage is told.
func (f *fleet) breakDown(ctx context.Context, span time.Duration) error {
	outages := min(mostOutages, len(f.servers))
	for i := 0; i < outages && wait.For(ctx, span/time.Duration(outages)) == nil; i++ {
		f.mu.Lock()
		f.servers[i*7919%len(f.servers)].down = true // a prime, so that they are spread over the interval
		f.mu.Unlock()
	}
	ctx, cancel := context.WithTimeout(ctx, giveUpAfter)
	defer cancel()
	for range wait.Rounds(ctx, pollEvery) {
		f.mu.Lock()
		told := len(f.delays)
		f.mu.Unlock()
		if told >= outages {
			return nil
		}
	}
	return errors.New("not every outage was told")
}

func (f *fleet) config(serversURL, hookURL string) []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, "monitor: {allow_loopback: true}\nalerts:\n- {name: bench, group_wait: 0s, group_interval: 0s, webhook: {url: %q, secret_env: BENCH_SECRET}}\nmonitors:\n", hookURL)
	for i := range f.servers {
		fmt.Fprintf(&text, "- {id: 'mcp:example.simulated/%d', url: '%s/%[1]d', every: %[3]s}\n", i, serversURL, monitorEvery)
	}
	return text.Bytes()
}

func (s *testbed) measureMonitors(ctx context.Context) error {
	f := &fleet{servers: make([]watchedServer, max(1, int(fullMonitors*s.results.share)))}
	servers, hook := httptest.NewServer(f), httptest.NewServer(http.HandlerFunc(f.hear))
	defer servers.Close()
	defer hook.Close()
	// Data of its own, so that the monitors do not join the loaded world.
	dir, err := os.MkdirTemp(s.scratch, "monitors-")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "assay.yaml")
	secret := "whsec_" + base64.StdEncoding.EncodeToString(make([]byte, 32))
	if err := errors.Join(os.WriteFile(file, f.config(servers.URL, hook.URL), 0o600), os.Setenv("BENCH_SECRET", secret)); err != nil {
		return err
	}
	server, err := program.Program{Binary: s.assay.Binary, Flags: []string{"--data", dir, "--config", file}}.Serve(ctx)
	if err != nil {
		return err
	}
	defer server.Stop()
	own := *s
	if own.engine, err = program.Engine(dir); err != nil {
		return err
	}
	var cores float64
	var cpuErr error
	var measuring sync.WaitGroup
	err = wait.For(ctx, monitorEvery+warmUp)
	measuring.Go(func() { cores, cpuErr = own.coresUsed(ctx, server.Process, s.arrival) })
	err = errors.Join(err, f.breakDown(ctx, s.arrival))
	measuring.Wait()
	if err := errors.Join(err, cpuErr); err != nil {
		return err
	}
	f.report(s.results, cores)
	return nil
}

func (f *fleet) report(results *sizeResults, cores float64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.servers {
		if time.Since(s.checkedAt) > monitorEvery*3/2 {
			f.missed++
		}
	}
	slices.Sort(f.delays)
	results.state(fmt.Sprintf("%d MCP monitors every 10 s: missed", len(f.servers)), " checks", float64(f.missed))
	results.state(fmt.Sprintf("the second failed check to its webhook, p99 of %d outages", len(f.delays)), seconds, f.delays[len(f.delays)*99/100].Seconds())
	results.state("CPU meanwhile, in all: checks, refresh, incidents and alerts", coresUnit, cores)
}
