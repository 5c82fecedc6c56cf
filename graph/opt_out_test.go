package graph_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/graph"
	"assay/internal/curate/optout"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

// listedHost is a host with one passing service, and the installation that lists it.
type listedHost struct {
	*apitest.API
	t       *testing.T
	optOuts optout.Service
	gate    *hostlimit.Gate
	name    string
	service fact.ID

	mu     sync.Mutex
	status int
	text   string
	asked  int
}

func newListedHost(t *testing.T) *listedHost {
	t.Parallel()
	h := &listedHost{t: t, status: http.StatusNotFound}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.asked++
		switch r.URL.Path {
		case "/elsewhere":
			_, _ = w.Write([]byte("opt-out"))
		case "/.well-known/assay-opt-out":
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(h.status)
			_, _ = w.Write([]byte(h.text))
		}
	}))
	t.Cleanup(server.Close)
	h.name, h.service = strings.TrimPrefix(server.URL, "http://"), fact.ID("x402:"+server.URL+"/paid")
	h.API = apitest.New(t, accessNow, func(d *graph.Dependencies) { d.Config.Monitor.AllowLoopback = true })
	h.gate = &hostlimit.Gate{Redis: h.Redis, OptOuts: h.Store.Accounts, Probes: h.Store.Facts, Clock: h.Clock}
	h.optOuts = optout.Service{
		Gate: h.gate, Figures: h.Snapshots,
		OptOuts: h.Store.Accounts, Facts: h.Store.Facts, Redis: h.Redis, Clock: h.Clock, Config: h.Config,
	}
	h.list(h.service)
	return h
}

func (h *listedHost) list(id fact.ID) {
	at := h.Clock.Now().Add(-time.Hour)
	storetest.Insert(h.t, h.Store, facts.Schedules, fact.Schedule{Entity: id, At: at, Interval: fact.Weekly})
	storetest.Insert(h.t, h.Store, facts.Probes, fact.Probe{Entity: id, At: at, Passed: true})
	apitest.Add(h.t, h.API, facts.Listings, fact.Listing{Entity: id, At: at, Source: fact.SourceImport, Name: "Weather forecast", Tags: []string{"purpose:weather"}})
}

func (h *listedHost) serve(status int, text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.status, h.text = status, text
}

func (h *listedHost) timesAsked() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.asked
}

func optOutOf(host, reason string) string {
	return fmt.Sprintf(`mutation{optOut(host:%q,reason:%q){reason}}`, host, reason)
}

func (h *listedHost) optedOut() bool {
	out, err := h.gate.OptedOut(h.t.Context(), h.name)
	require.NoError(h.t, err)
	return out
}

func (h *listedHost) afterADay(status int, text string) (optedOut bool) {
	h.serve(status, text)
	h.FakeClock.Advance(24 * time.Hour)
	for range 2 {
		require.NoError(h.t, h.optOuts.AskAgain(h.t.Context()))
	}
	return h.optedOut()
}

func TestAnOptOutNeedsTheHostsOwnWord(t *testing.T) {
	h := newListedHost(t)
	for host, want := range map[string]string{"*.example.com": "a wildcard", "unlisted.example.com": "no listed service", "": "give a host name"} {
		require.Contains(t, h.Anonymous().Refusal(t, optOutOf(host, ""), nil), "BAD_USER_INPUT: "+want)
	}
	require.Contains(t, h.Refusal(t, optOutOf("https://*.example.com/", ""), nil), "a wildcard", "from an administrator too")
	for status, text := range map[int]string{404: "opt-out", 302: "", 200: "No page /.well-known/assay-opt-out", 503: "opt-out"} {
		h.serve(status, text)
		h.FakeClock.Advance(hostlimit.HostSpan)
		require.Contains(t, h.Anonymous().Refusal(t, optOutOf(h.name, "a rival"), nil), "FORBIDDEN: the host has not agreed")
	}
	require.False(t, h.optedOut())

	h.FakeClock.Advance(24 * time.Hour)
	h.serve(200, "\ufeffopt-out\r\n")
	for _, reason := range []string{"ours", "a rival's"} {
		h.Anonymous().Expect(t, optOutOf(h.name, reason), `{"optOut":{"reason":"ours"}}`)
	}
	require.True(t, h.optedOut())
	require.Equal(t, 5, h.timesAsked())
}

func TestAHostIsAskedOnlyThroughTheGuardAndWithinItsLimit(t *testing.T) {
	h := newListedHost(t)
	h.serve(200, "opt-out")
	h.Config.Monitor.AllowLoopback = false
	require.Contains(t, h.Anonymous().Refusal(t, optOutOf(h.name, ""), nil), "never contacts")
	h.Config.Monitor.AllowLoopback = true

	for range hostlimit.HostChecks {
		require.NoError(t, h.gate.Admit(t.Context(), h.name))
	}
	require.Contains(t, h.Anonymous().Refusal(t, optOutOf(h.name, "ours"), nil), "it will be asked soon after")
	require.NoError(t, h.optOuts.AskQueued(t.Context()))
	require.Zero(t, h.timesAsked())
	h.FakeClock.Advance(hostlimit.HostSpan)
	for range 2 {
		require.NoError(t, h.optOuts.AskQueued(t.Context()))
	}
	h.Expect(t, `{optOuts{reason}}`, `{"optOuts":[{"reason":"ours"}]}`)
	require.Equal(t, 1, h.timesAsked())
}

func TestRemovingTheFileEndsOnlyTheHostsOwnOptOut(t *testing.T) {
	h := newListedHost(t)
	agree := func() {
		h.serve(200, "opt-out")
		h.Anonymous().Expect(t, optOutOf(h.name, ""), `{"optOut":{"reason":null}}`)
	}
	agree()
	require.True(t, h.afterADay(200, "Back soon"))
	require.True(t, h.afterADay(200, "opt-out"))
	require.True(t, h.afterADay(503, ""))
	require.True(t, h.afterADay(402, ""))
	require.False(t, h.afterADay(402, ""))
	require.Equal(t, 6, h.timesAsked(), "once a day")
	agree()
	require.False(t, h.afterADay(404, ""))

	h.Expect(t, optOutOf(h.name, "by e-mail"), `{"optOut":{"reason":"by e-mail"}}`)
	require.True(t, h.afterADay(404, ""))
	require.Equal(t, 8, h.timesAsked())
}
