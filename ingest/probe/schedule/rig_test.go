package schedule

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/ingest/source"
	"assay/ingest/source/sourcetest"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
	"assay/internal/sim/simservices"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// step is how far the clock moves between two ticks.
const step = hostlimit.HostSpan / 2

var start = sourcetest.Start

// rig drives real workers, against real sockets, on a fake clock.
type rig struct {
	testing.TB
	env     source.Env
	clock   *clockwork.FakeClock
	workers []*Worker

	mu       sync.Mutex
	requests map[string][]time.Time // the checks, by host
	seen     map[string]bool
}

func newRig(tb testing.TB, workers int) *rig {
	tb.Helper()
	r := &rig{TB: tb, requests: map[string][]time.Time{}, seen: map[string]bool{}}
	r.env, r.clock = sourcetest.Env(tb)
	for range workers {
		r.addWorker()
	}
	return r
}

func (r *rig) addWorker() {
	w := newWorker(r.Context(), r.env, rand.Text())
	w.leaseLength = step + time.Second
	r.workers = append(r.workers, w)
}

func paywall(w http.ResponseWriter, _ *http.Request) { simservices.Challenge(w, "10000") }

// host starts a server, and returns its URL.
func (r *rig) host(handle http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		// The requests of one check have one path, and come at one moment of the fake clock.
		if check := request.Host + request.URL.Path + r.clock.Now().String(); !r.seen[check] {
			r.seen[check], r.requests["http://"+request.Host] = true, append(r.requests["http://"+request.Host], r.clock.Now())
		}
		r.mu.Unlock()
		handle(w, request)
	}))
	r.Cleanup(server.Close)
	return server.URL
}

func (r *rig) requestsTo(url string) []time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests[url]
}

// list puts URLs in an x402 list, each with so many payers.
func (r *rig) list(payers uint32, urls ...string) []fact.ID {
	var ids []fact.ID
	var listings []fact.Listing
	var presences []fact.Presence
	for _, url := range urls {
		id := fact.ID("x402:" + url)
		ids = append(ids, id)
		listings = append(listings, fact.Listing{Entity: id, At: start, Source: fact.SourceX402Coinbase})
		presences = append(presences, fact.Presence{Entity: id, At: r.clock.Now(), Source: fact.SourceX402Coinbase, Payers: &payers})
	}
	storetest.Insert(r, r.env.Store, facts.Listings, listings...)
	storetest.Insert(r, r.env.Store, facts.Presences, presences...)
	r.reload()
	return ids
}

func (r *rig) reload() {
	for _, w := range r.workers {
		require.NoError(r, w.reload(r.Context()))
	}
}

// work lets the worker do all that is due at this moment.
func (r *rig) work(w *Worker) {
	require.NoError(r, w.tick(r.Context()))
	for w.running > 0 {
		for w.running > 0 {
			require.NoError(r, w.finish(<-w.done))
			w.dispatch(r.Context())
		}
		w.queue(r.clock.Now())
		w.dispatch(r.Context())
	}
}

func (r *rig) runUntil(sinceStart time.Duration) {
	for end := start.Add(sinceStart); r.clock.Now().Before(end); r.clock.Advance(min(step, r.clock.Until(end))) {
		for _, w := range r.workers {
			r.work(w)
		}
	}
	for _, w := range r.workers {
		require.NoError(r, w.flush())
	}
}

func (r *rig) stopAll() {
	for _, w := range r.workers {
		require.NoError(r, w.stop(context.WithoutCancel(r.Context())))
	}
	r.workers = nil
}

func (r *rig) windows(ids ...fact.ID) map[fact.ID]*entity.Window {
	stored := clickhouse.Stored{After: fact.Earliest, UpTo: time.Now().Add(time.Hour)}
	arrivals, err := r.env.Store.Generations.NewFactsWithin(r.Context(), stored)
	require.NoError(r, err)
	require.NoError(r, r.env.Store.Rollup.RollUpProbes(r.Context(), stored, arrivals))
	windows, err := r.env.Store.Rollup.Windows(r.Context(), ids, r.clock.Now())
	require.NoError(r, err)
	return windows
}

func (r *rig) probes(id fact.ID) []fact.Probe {
	history, err := r.env.Store.Facts.ProbeHistory(r.Context(), []fact.ID{id}, r.clock.Now(), 10_000)
	require.NoError(r, err)
	return history[id]
}

// change is a schedule, with the day on which it came into force.
type change struct {
	day      int
	interval fact.Interval
	rule     string
}

func (r *rig) changes(id fact.ID) []change {
	history, err := r.env.Store.Facts.ScheduleHistory(r.Context(), []fact.ID{id}, r.clock.Now(), 100)
	require.NoError(r, err)
	var changes []change
	for _, s := range history[id] {
		changes = append([]change{{int(s.At.Sub(start) / day), s.Interval, s.Rule}}, changes...)
	}
	return changes
}

func (r *rig) requirePoliteness() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for url, times := range r.requests {
		for i := 2; i < len(times); i++ {
			require.Greater(r, times[i].Sub(times[i-2]), 5*time.Minute, "%s had a third check in 5 minutes at %s", url, times[i])
		}
	}
}
