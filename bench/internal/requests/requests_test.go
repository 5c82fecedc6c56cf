package requests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/bench/internal/world"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const moment = 50 * time.Millisecond

func TestTheWorkloadsGetGoodRepliesFromTheAPI(t *testing.T) {
	w := world.New(0.002, time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	api := apitest.New(t, w.End)
	target := Target{URL: api.Base, Keys: []string{strings.TrimPrefix(api.Header.Get("Authorization"), "Bearer ")}}
	storetest.Insert(t, api.Store, facts.Listings, slices.Collect(w.Listings())...)
	storetest.Insert(t, api.Store, facts.Probes, slices.Collect(w.Probes(world.Days-1, 1))...)
	apitest.Add(t, api, facts.Readings, slices.Collect(w.Readings())...)

	lists, sample, err := TopLists(t.Context(), target, world.Tags)
	require.NoError(t, err)
	require.NotContains(t, string(sample), "FOUNDATION_MODEL")
	for _, workload := range []Workload{Typename(), OneEntity(slices.Concat(w.Services, w.Scored)), lists, Sparklines(), Sparklines().Gzipped()} {
		m, err := Run(t.Context(), target, workload, moment)
		require.NoError(t, err)
		require.GreaterOrEqual(t, m.Requests, Connections)
	}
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
		_, err := Run(t.Context(), Target{URL: server.URL, Keys: []string{"any"}}, Typename(), moment)
		server.Close()
		require.ErrorContains(t, err, c.fault)
	}
	require.ErrorContains(t, shape{counts: []count{exactly(2, "id")}}.check([]byte("id"), false), "has id 1 times")
}
