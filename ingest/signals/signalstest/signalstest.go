// Package signalstest tests an upstream's collectors against its stand-in. It starts Redis, and no ClickHouse.
// The test's package needs a TestMain that calls testenv.Main.
package signalstest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/ingest/source/sourcetest"
	"assay/ingest/standin"
	"assay/internal/domain/fact"
)

// Harness serves stand-in upstreams, which enforce their limits, and points an Env at them.
type Harness struct {
	T     *testing.T
	Env   source.Env // without a store
	World *standin.World

	upstream signals.Upstream
	made     []signals.Collector

	mu        sync.Mutex
	requests  []*http.Request
	intercept func(http.ResponseWriter, *http.Request) (handled bool)
}

// New starts an upstream's stand-in, and makes the test parallel.
func New(t *testing.T, upstream signals.Upstream, withToken bool, content func(now time.Time) standin.Content) *Harness {
	t.Parallel()
	require.NoError(t, os.Setenv(standin.TokenEnv, "token")) // t.Setenv refuses parallel tests
	env, _ := sourcetest.EnvWithoutStore(t)
	h := &Harness{T: t, Env: env, upstream: upstream}
	h.World = standin.New(env.Clock, content(h.Now()))
	h.World.EnforceLimits = true
	upstream.StandIn(h.World)
	server := httptest.NewServer(http.HandlerFunc(h.serve))
	t.Cleanup(server.Close)
	h.World.Configure(env.Config, server.URL)
	if !withToken {
		for _, s := range env.Config.Sources {
			s.TokenEnv = "UNSET_TOKEN"
		}
	}
	return h
}

func (h *Harness) serve(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	intercept := h.intercept
	h.requests = append(h.requests, r)
	h.mu.Unlock()
	if intercept == nil || !intercept(w, r) {
		h.World.ServeHTTP(w, r)
	}
}

// Read gives the readings of all the collectors that want an entity, up to the first error.
func (h *Harness) Read(id fact.ID, links ...fact.ID) (map[string]float64, error) {
	target := signals.Target{ID: id, Linked: append([]fact.ID{id}, links...)}
	values := map[string]float64{}
	for _, collector := range h.collectors() {
		if !collector.Wants(target) {
			continue
		}
		result := signals.Result{Entity: id, At: h.Now()}
		if err := collector.Read(h.T.Context(), target, &result); err != nil {
			return values, err
		}
		for _, reading := range result.Readings {
			require.Contains(h.T, collector.Signals(), signals.Name(reading.Signal), "%s must declare what it reads", collector.Name)
			values[reading.Signal] = reading.Value
		}
	}
	return values, nil
}

// Check does what comes before a run's readings, for the collectors that want the entities.
func (h *Harness) Check(ids ...fact.ID) error {
	var targets []signals.Target
	for _, id := range ids {
		targets = append(targets, signals.Target{ID: id, Linked: []fact.ID{id}})
	}
	for _, collector := range h.collectors() {
		if collector.Check != nil {
			if err := collector.Check(h.T.Context(), targets); err != nil {
				return err
			}
		}
	}
	return nil
}

// collectors are made once, since some remember what they have read.
func (h *Harness) collectors() []signals.Collector {
	if h.made == nil {
		h.made = h.upstream.Collectors(h.Env)
	}
	return h.made
}

// MustRead is Read, and fails the test on an error.
func (h *Harness) MustRead(id fact.ID, links ...fact.ID) map[string]float64 {
	h.T.Helper()
	values, err := h.Read(id, links...)
	require.NoError(h.T, err)
	return values
}

func (h *Harness) Now() time.Time { return h.Env.Clock.Now().UTC() }

func (h *Harness) Advance(d time.Duration) { require.NoError(h.T, h.Env.Sleep(h.T.Context(), d)) }

// Answer replies in the stand-in's stead to the addresses that contain path. A nil reply ends that.
func (h *Harness) Answer(path string, reply http.HandlerFunc) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if reply == nil || !strings.Contains(r.URL.String(), path) {
			return false
		}
		reply(w, r)
		return true
	}
}

// Asked gives the requests since the last call whose address has this part.
func (h *Harness) Asked(part string) (found []*http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.requests {
		if strings.Contains(r.URL.String(), part) {
			found = append(found, r)
		}
	}
	h.requests = nil
	return found
}

// Agent is a repository that admission accepts.
func Agent(id int64, name string, stars int) standin.Repository {
	return standin.Repository{
		ID: id, Name: name, Description: "An LLM coding agent", Topics: []string{"llm"}, License: "MIT", Stars: stars, Contributors: 7,
	}
}

// Repositories is a content with nothing else.
func Repositories(repos ...standin.Repository) func(time.Time) standin.Content {
	return func(time.Time) standin.Content { return standin.Content{Repositories: repos} }
}

// Status answers with a status and no body.
func Status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}
