package registries

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/ingest/source"
	"assay/ingest/source/sourcetest"
	"assay/internal/config"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/sim/simservices"
	"assay/internal/store/clickhouse"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

var lastWeek = sourcetest.Start.Add(-7 * day)

// rig is one source reading a simulated upstream. While intercept is set, it sees each request first.
type rig struct {
	*testing.T
	env       source.Env
	clock     *clockwork.FakeClock
	source    source.Job
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) (answered bool)]
}

func newRig(t *testing.T, name fact.Source, upstream http.Handler) *rig {
	t.Helper()
	r := &rig{T: t}
	r.env, r.clock = sourcetest.Env(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if intercept := r.intercept.Load(); intercept == nil || !(*intercept)(w, request) {
			upstream.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(server.Close)
	r.env.Config.Sources[string(name)] = &config.Source{URL: server.URL}
	all := Jobs(r.env)
	r.source = all[slices.IndexFunc(all, func(s source.Job) bool { return s.Name == string(name) })]
	return r
}

func (r *rig) pass() fact.SourceRun {
	r.Helper()
	run, err := r.env.Run(r.Context(), r.source)
	require.NoError(r, err)
	return run
}

func (r *rig) entities() map[fact.ID]*entity.Entity {
	all := map[fact.ID]*entity.Entity{}
	require.NoError(r, derive.Deriver{Store: r.env.Store}.All(r.Context(), r.clock.Now(), func(batch []*entity.Entity) error {
		for _, e := range batch {
			all[e.ID] = e
		}
		return nil
	}))
	return all
}

func servers(n int) *simservices.Registry {
	all := make([]simservices.Server, n)
	for i := range all {
		all[i] = simservices.Server{Name: fmt.Sprintf("test.demo/s%03d", i), Version: "1.0.0", Latest: true, PublishedAt: lastWeek}
	}
	registry := &simservices.Registry{}
	registry.Put(all...)
	return registry
}

func resources(n int) []simservices.Resource {
	rows := make([]simservices.Resource, n)
	for i := range rows {
		rows[i] = simservices.Resource{URL: fmt.Sprintf("https://api.demo.test/%d", i), UpdatedAt: lastWeek}
	}
	return rows
}

func listOf(pageSize int, rows []simservices.Resource) *simservices.List {
	list := &simservices.List{PageSize: pageSize}
	list.Set(rows...)
	return list
}

func TestTheWatermarkMovesOnlyAfterTheLastPage(t *testing.T) {
	r := newRig(t, fact.SourceMCPRegistry, servers(150))
	r.intercept.Store(new(func(w http.ResponseWriter, request *http.Request) bool {
		if request.URL.Query().Has("cursor") {
			http.Error(w, "<h1>Bad gateway</h1>", http.StatusBadGateway)
		}
		return request.URL.Query().Has("cursor")
	}))
	run, err := r.env.Run(t.Context(), r.source)
	require.ErrorContains(t, err, "answered 502")
	require.Equal(t, fact.RunFailed, run.Outcome)
	require.Zero(t, run.Watermark)
	require.Len(t, r.entities(), 100)

	r.intercept.Store(nil)
	run = r.pass()
	require.EqualValues(t, 50, run.Read)
	require.Equal(t, sourcetest.Start, run.Watermark)
	require.Len(t, r.entities(), 150)
	require.Zero(t, r.pass().Read, "the next pass asks only for updates")
}

func TestASyncKilledAtAnyPageResumes(t *testing.T) {
	upstreams := map[fact.Source]http.Handler{fact.SourceMCPRegistry: servers(250), fact.SourceX402PayAI: listOf(100, resources(250))}
	for name, upstream := range upstreams {
		for _, emptyRedis := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " emptying Redis ", emptyRedis), func(t *testing.T) {
				r := newRig(t, name, upstream)
				// Each run is killed at its second request, after one more page, until the third needs no second.
				for page := range 3 {
					ctx, kill := context.WithCancel(t.Context())
					var requests atomic.Int32
					r.intercept.Store(new(func(http.ResponseWriter, *http.Request) bool {
						if requests.Add(1) == 2 {
							kill()
						}
						return false
					}))
					run, err := r.env.Run(ctx, r.source)
					kill()
					require.Equal(t, page == 2, err == nil, "%v", err)
					require.EqualValues(t, min(100, 250-100*page), run.Read)
					if emptyRedis {
						require.NoError(t, r.env.Redis.FlushDB(t.Context()).Err())
					}
					r.clock.Advance(time.Minute)
				}
				all := r.entities()
				require.Len(t, all, 250)
				for _, e := range all {
					require.True(t, *e.Service.Listed)
				}
				run, err := r.env.RunIfDue(t.Context(), r.source)
				require.NoError(t, err)
				require.Equal(t, sourcetest.Start, run.Watermark.UTC(), "the pass is dated by its first run, and no other is due")
			})
		}
	}
}

func TestTheLatestVersionStandsAndDeletionCanBeUndone(t *testing.T) {
	old := simservices.Server{Name: "test.demo/x", Version: "0.2.2", PublishedAt: lastWeek, UpdatedAt: lastWeek.Add(2 * day)}
	latest := simservices.Server{Name: "test.demo/x", Version: "0.30.1", Latest: true, PublishedAt: lastWeek.Add(day), Endpoint: "https://demo.test/mcp"}
	registry := &simservices.Registry{}
	registry.Put(old, latest)
	r := newRig(t, fact.SourceMCPRegistry, registry)
	update := func(s simservices.Server, status fact.Status) *entity.Entity {
		r.clock.Advance(time.Hour)
		s.Status, s.UpdatedAt = status, r.clock.Now()
		registry.Put(s)
		r.pass()
		all := r.entities()
		require.Len(t, all, 1)
		return all["mcp:test.demo/x"]
	}
	require.Equal(t, "0.30.1", update(old, fact.Active).Version)
	require.Equal(t, "0.30.1", update(latest, fact.Active).Version)
	require.Equal(t, "0.2.2", update(latest, fact.Deleted).Version)
	require.False(t, update(old, fact.Deleted).Shown())
	back := update(latest, fact.Active)
	require.True(t, back.Shown())
	require.Equal(t, "https://demo.test/mcp", back.Service.Endpoint)
	require.Equal(t, lastWeek.Add(day), back.FirstSeenAt, "it has one history")
}

func TestAListWithPagesOfItsOwnIsReadWhole(t *testing.T) {
	r := newRig(t, fact.SourceX402Coinbase, listOf(990, resources(10_300)))
	require.EqualValues(t, 10_300, r.pass().Stored)
	ids, err := r.env.Store.Facts.ListedServices(t.Context())
	require.NoError(t, err)
	require.Len(t, ids, 10_300)
}

func TestAnUnchangedListStoresNoFact(t *testing.T) {
	rows := resources(30)
	rows[0].Payers = new(7)
	list := listOf(20, rows)
	r := newRig(t, fact.SourceX402Coinbase, list)
	r.pass()
	before, _, err := r.env.Store.DB.Watermark(t.Context())
	require.NoError(t, err)
	touched := func() []fact.ID {
		r.clock.Advance(day)
		list.Set(rows...)
		r.pass()
		span := clickhouse.Stored{After: before.Add(time.Millisecond), UpTo: before.Add(time.Hour)}
		arrivals, err := r.env.Store.Generations.NewFactsWithin(t.Context(), span)
		require.NoError(t, err)
		touches, err := r.env.Store.Generations.DirtyEntities(t.Context(), span, arrivals)
		require.NoError(t, err)
		var ids []fact.ID
		for _, touch := range touches {
			ids = append(ids, touch.Entity)
		}
		return ids
	}
	rows[1].UpdatedAt = sourcetest.Start // as a payment does
	require.Empty(t, touched())

	rows[0].Payers, rows[2].Amount = new(8), "20000" // neither is dated by the list
	require.ElementsMatch(t, []fact.ID{"x402:https://api.demo.test/0", "x402:https://api.demo.test/2"}, touched())
	all := r.entities()
	require.EqualValues(t, 8, *all["x402:https://api.demo.test/0"].Service.Usage.Payers)
	require.Nil(t, all["x402:https://api.demo.test/1"].Service.Usage)
	require.Equal(t, "0.02", all["x402:https://api.demo.test/2"].Service.Price.Amount)
}

func TestOnlyACompletePassUnlists(t *testing.T) {
	rows := resources(50)
	list := listOf(20, rows)
	r := newRig(t, fact.SourceX402Coinbase, list)
	listed := func() bool { return *r.entities()["x402:https://api.demo.test/49"].Service.Listed }
	r.pass()

	r.clock.Advance(4 * day)
	r.intercept.Store(new(func(w http.ResponseWriter, request *http.Request) bool {
		if request.URL.Query().Get("offset") != "40" {
			return false
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"items":[],"pagination":{"offset":40,"total":50}}`))
		return true
	}))
	run, err := r.env.Run(t.Context(), r.source)
	require.EqualError(t, err, "the pass is incomplete: the list ended after 40 of its 50 rows")
	require.Equal(t, fact.RunIncomplete, run.Outcome)
	require.True(t, listed())

	r.intercept.Store(nil)
	r.pass()
	r.clock.Advance(day)
	list.Set(rows[:49]...)
	r.pass()
	require.True(t, listed(), "it was seen within 3 days")
	r.clock.Advance(2 * day)
	require.False(t, listed())

	list.Set(rows...)
	r.pass()
	require.True(t, listed())
}
