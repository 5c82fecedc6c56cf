// Package standin is what the simulated upstreams share: their content, rate limits and ways to reply.
// Each upstream's own routes lie beside its client. The demo and the tests read them over HTTP.
package standin

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/config"
)

// TokenEnv stands in for the real tokens' variables. Any value will do.
const TokenEnv = "ASSAY_SIMULATED_TOKEN"

// World serves a Content through the stand-ins that were added to it. Each lies under its source's name, such as /github.
type World struct {
	Clock         clockwork.Clock
	Content       Content // for handlers to read; others use Change
	EnforceLimits bool    // refuse a request over its upstream's limit

	mux     http.ServeMux
	sources []string

	mu      sync.Mutex
	calls   map[*Limit][]time.Time // those still inside the limit's window
	refused int
}

// Limit is an upstream's rate limit, without and with a token.
type Limit struct {
	Anonymous, WithToken int
	Per                  time.Duration
	// Refuse answers a request over the limit. By default that is a 429 which asks for no wait.
	Refuse func(rw http.ResponseWriter, now, reset time.Time)
}

// New makes a world without stand-ins, whose limits follow the clock.
func New(clock clockwork.Clock, content Content) *World {
	return &World{Clock: clock, Content: content, calls: map[*Limit][]time.Time{}}
}

// Route serves GET on a path whose first segment is a source's name. The limit may be nil.
func (w *World) Route(path string, limit *Limit, serve http.HandlerFunc) {
	w.route(http.MethodGet, path, limit, serve)
}

// RoutePost is Route for POST.
func (w *World) RoutePost(path string, limit *Limit, serve http.HandlerFunc) {
	w.route(http.MethodPost, path, limit, serve)
}

func (w *World) route(method, path string, limit *Limit, serve http.HandlerFunc) {
	w.sources = append(w.sources, strings.Split(path, "/")[1])
	w.mux.HandleFunc(method+" "+path, func(rw http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if !w.EnforceLimits || limit == nil || w.allow(rw, r, limit) {
			serve(rw, r)
		}
	})
}

func (w *World) ServeHTTP(rw http.ResponseWriter, r *http.Request) { w.mux.ServeHTTP(rw, r) }

func (w *World) allow(rw http.ResponseWriter, r *http.Request, limit *Limit) bool {
	now, allowed := w.Clock.Now(), limit.Anonymous
	if r.Header.Get("Authorization") != "" || r.URL.Query().Has("key") {
		allowed = limit.WithToken
	}
	calls := slices.DeleteFunc(w.calls[limit], func(at time.Time) bool { return now.Sub(at) >= limit.Per })
	if len(calls) < allowed {
		w.calls[limit] = append(calls, now)
		return true
	}
	w.calls[limit] = calls
	w.refused++
	if limit.Refuse != nil {
		limit.Refuse(rw, now, calls[0].Add(limit.Per))
		return false
	}
	rw.Header().Set("Retry-After", "0")
	http.Error(rw, "<html>Blocked</html>", http.StatusTooManyRequests)
	return false
}

// Configure points each source that has a stand-in at the world, served under base, which turns it on.
// They take their token from the variable TokenEnv.
func (w *World) Configure(c *config.Config, base string) {
	if c.Sources == nil {
		c.Sources = map[string]*config.Source{}
	}
	for _, name := range w.sources {
		c.Sources[name] = &config.Source{URL: base + "/" + name, TokenEnv: TokenEnv}
	}
	c.Discovery.HackerNewsAccountsURL = base + "/hacker-news/accounts"
	c.Monitor.AllowLoopback = true
}

// Change edits the content between requests.
func (w *World) Change(edit func(*Content)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit(&w.Content)
}

// Refused counts the requests that went over a limit.
func (w *World) Refused() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.refused
}
