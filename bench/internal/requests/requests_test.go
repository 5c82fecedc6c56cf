package requests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/bench/internal/world"
	"assay/graph"
	"assay/internal/config"
	"assay/internal/figures/derive"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const moment = 50 * time.Millisecond

func TestTheWorkloadsGetGoodRepliesFromTheAPI(t *testing.T) {
	w, dsn := world.New(0.002, time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)), testenv.ClickHouseDSN(t)
	st := storetest.Open(t, dsn)
	api := apitest.New(t, w.End, func(d *graph.Dependencies) {
		d.Store, d.Deriver = st, derive.Deriver{Store: st}
		d.Config.Access.WithoutKey = config.RateLimit{PerMinute: new(0), PerDay: new(0)}
	})
	storetest.Insert(t, st, facts.Listings, slices.Collect(w.Listings())...)
	storetest.Insert(t, st, facts.Probes, slices.Collect(w.Probes(world.Days*24-2, 2))...)
	apitest.Add(t, api, facts.Readings, slices.Collect(w.Readings())...)

	lists, sample, err := TopLists(t.Context(), api.Base, world.Tags)
	require.NoError(t, err)
	require.NotContains(t, string(sample), "FOUNDATION_MODEL")
	for _, workload := range []Workload{Typename(), OneEntity(slices.Concat(w.Services, w.Scored)), lists, Sparklines(), Sparklines().Gzipped()} {
		m, err := Run(t.Context(), api.Base, workload, moment)
		require.NoError(t, err)
		require.GreaterOrEqual(t, m.Requests, Connections)
	}

	baseline, err := ServePerRequest(t.Context(), api.Base, dsn)
	require.NoError(t, err)
	defer baseline.Close()
	ours, err := post(t.Context(), api.Base, opening(sparklines)+"}}")
	require.NoError(t, err)
	theirs, err := post(t.Context(), baseline.URL, "")
	require.NoError(t, err)
	require.JSONEq(t, string(ours), string(theirs))
	_, err = Run(t.Context(), baseline.URL, Sparklines(), moment)
	require.NoError(t, err)
	_, err = Run(t.Context(), baseline.URL, Sparklines().Gzipped(), moment)
	require.ErrorContains(t, err, "not gzipped")
}

func TestAWrongReplyFailsTheRun(t *testing.T) {
	const good = `{"data":{"__typename":"Query"}}`
	for _, c := range []struct {
		status             int
		cache, body, fault string
	}{
		{http.StatusTooManyRequests, "", good, "status 429"},
		{http.StatusOK, "", `{"errors":[{"message":"no"}],"data":null}`, "has errors"},
		{http.StatusOK, "", `{"data":{"__typename":null}}`, "does not begin"},
		{http.StatusOK, "", good + "}", "not JSON"},
		{http.StatusOK, "assay; hit", good, "from the cache"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cache-Status", c.cache)
			w.WriteHeader(c.status)
			_, _ = fmt.Fprint(w, c.body)
		}))
		_, err := Run(t.Context(), server.URL, Typename(), moment)
		server.Close()
		require.ErrorContains(t, err, c.fault)
	}
	require.ErrorContains(t, shape{counts: []count{exactly(2, "id")}}.check([]byte("id"), false), "has id 1 times")
}
