package discovery

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/source"
	"assay/ingest/source/sourcetest"
	"assay/internal/domain/candidate"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
	"assay/internal/sim/simprojects"
	"assay/internal/store/catalog"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	if err := os.Setenv(simprojects.TokenEnv, "token"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

// harness runs the real sources against the simulated services, which enforce their limits.
type harness struct {
	t       *testing.T
	env     source.Env
	world   *simprojects.World
	sources map[string]source.Job

	mu        sync.Mutex
	requests  []*http.Request
	intercept func(http.ResponseWriter, *http.Request) (handled bool)
}

func newHarness(t *testing.T, withToken bool, content func(now time.Time) simprojects.Content) *harness {
	t.Parallel()
	env, _ := sourcetest.Env(t)
	h := &harness{t: t, env: env}
	h.world = simprojects.New(h.env.Clock, content(h.now()))
	services := h.world.Handler(true)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		intercept := h.intercept
		h.requests = append(h.requests, r)
		h.mu.Unlock()
		if intercept == nil || !intercept(w, r) {
			services.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	simprojects.Configure(h.env.Config, server.URL)
	for _, s := range h.env.Config.Sources {
		if !withToken {
			s.TokenEnv = "UNSET_TOKEN"
		}
	}
	h.restart()
	return h
}

// restart forgets all that the process holds in memory.
func (h *harness) restart() {
	h.sources = map[string]source.Job{}
	for _, s := range Jobs(h.env, h.deriver()) {
		h.sources[s.Name] = s
	}
}

func (h *harness) now() time.Time { return h.env.Clock.Now().UTC() }

func (h *harness) pass(d time.Duration) { require.NoError(h.t, h.env.Sleep(h.t.Context(), d)) }

func (h *harness) answer(path string, reply http.HandlerFunc) {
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

// asked gives the requests since the last call whose address has this part.
func (h *harness) asked(part string) (found []*http.Request) {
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

func (h *harness) try(name string) fact.SourceRun {
	h.pass(time.Second)
	require.Contains(h.t, h.sources, name)
	run, _ := h.env.Run(h.t.Context(), h.sources[name])
	return run
}

func (h *harness) sync(names ...string) {
	h.t.Helper()
	for _, name := range names {
		run := h.try(name)
		require.Equal(h.t, fact.RunComplete, run.Outcome, "%s: %s", name, run.Problem)
	}
}

func (h *harness) deriver() derive.Deriver { return derive.Deriver{Store: h.env.Store} }

func (h *harness) snapshot() *snapshot.Snapshot {
	entities, err := h.deriver().Scored(h.t.Context(), fact.Moment(h.now()))
	require.NoError(h.t, err)
	return snapshot.New(fact.Moment(h.now()), 0, entities)
}

func (h *harness) entity(id fact.ID) *entity.Entity { return h.snapshot().Entity(id) }

func (h *harness) signals(id fact.ID) map[string]float64 {
	now := fact.Moment(h.now())
	scorer, err := h.deriver().Scorer(h.t.Context(), []fact.ID{id}, now, []time.Time{now})
	require.NoError(h.t, err)
	values := map[string]float64{}
	for name, series := range scorer.Readings(id) {
		values[name] = series[len(series)-1].Value
	}
	return values
}

func (h *harness) verdicts() map[fact.ID]candidate.Verdict {
	judgements, err := h.env.Store.Catalog.Judgements(h.t.Context(), catalog.CandidateFilter{AsOf: h.now()})
	require.NoError(h.t, err)
	verdicts := map[fact.ID]candidate.Verdict{}
	for _, j := range judgements {
		verdicts[j.Candidate] = j.Verdict
	}
	return verdicts
}

func agent(id int64, name string, stars int) simprojects.Repository {
	return simprojects.Repository{
		ID: id, Name: name, Description: "An LLM coding agent", Topics: []string{"llm"}, License: "MIT", Stars: stars, Contributors: 7,
	}
}

func repositories(repos ...simprojects.Repository) func(time.Time) simprojects.Content {
	return func(time.Time) simprojects.Content { return simprojects.Content{Repositories: repos} }
}
