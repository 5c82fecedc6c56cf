package monitors

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"assay/ingest/probe"
	"assay/ingest/probe/findings"
	"assay/ingest/source/sourcetest"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/sim/simservices"
	"assay/internal/store/clickhouse"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestMonitors(t *testing.T) {
	env, clock := sourcetest.Env(t)
	s := &session{Runner: Runner{Env: env, Metrics: NewMetrics()}, recorder: findings.NewRecorder(t.Context(), env.Store), network: &network{env: env}}
	require.NoError(t, s.readOptOuts(t.Context()))
	check := func(t *testing.T, m *monitor) {
		clock.Advance(time.Second)
		require.NoError(t, m.checkOnce(t.Context()))
		require.NoError(t, s.recorder.Flush())
	}
	serve := func(t *testing.T, handle http.HandlerFunc) string {
		server := httptest.NewServer(handle)
		t.Cleanup(server.Close)
		return server.URL
	}

	t.Run("a sign-in that is asked for despite credentials fails", func(t *testing.T) {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
		t.Setenv("KEY", "expired")
		for id, headers := range map[fact.ID]config.HeadersEnv{"mcp:a/without": nil, "mcp:a/with": {"Authorization": "KEY"}} {
			check(t, s.newMonitor(env.Config, config.OwnMonitor{ID: id, Address: config.Address{URL: url}, HeadersEnv: headers}, findings.Known{}))
		}
		probes, err := env.Store.Facts.ProbeHistory(t.Context(), []fact.ID{"mcp:a/without", "mcp:a/with"}, clock.Now(), 1)
		require.NoError(t, err)
		without, with := probes["mcp:a/without"][0], probes["mcp:a/with"][0]
		require.Equal(t, []any{true, false, "credentials-refused"}, []any{without.Passed, with.Passed, with.Reason})
	})

	t.Run("two locations store a change of terms once", func(t *testing.T) {
		var price atomic.Value
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { simservices.Challenge(w, price.Load().(string)) })
		own := config.OwnMonitor{ID: fact.ID("x402:" + url + "/"), Address: config.Address{URL: url}}
		here, there := s.newMonitor(env.Config, own, findings.Known{}), s.newMonitor(env.Config, own, findings.Known{})
		there.prober = probe.New(env.Config, clockwork.NewFakeClockAt(clock.Now().Add(time.Minute))) // so that their facts have different keys
		price.Store("10000")
		check(t, here)
		there.known = here.known
		price.Store("990000")
		clock.Advance(time.Second)
		for range 2 {
			var together errgroup.Group
			together.Go(func() error { return here.checkOnce(t.Context()) })
			together.Go(func() error { return there.checkOnce(t.Context()) })
			require.NoError(t, together.Wait())
			require.NoError(t, s.recorder.Flush())
		}
		history, err := env.Store.Facts.TermsHistory(t.Context(), []fact.ID{own.ID}, clock.Now().Add(time.Hour), 10)
		require.NoError(t, err)
		require.Len(t, history[own.ID], 2)
		require.Equal(t, []fact.TermsChange{fact.PriceChanged}, history[own.ID][0].Changes)
	})

	t.Run("an opted-out host is not dialled", func(t *testing.T) {
		m := s.newMonitor(env.Config, config.OwnMonitor{ID: "service:out", Address: config.Address{URL: serve(t, func(http.ResponseWriter, *http.Request) { t.Error("dialled") })}}, findings.Known{})
		require.NoError(t, env.Store.Accounts.RecordOptOut(t.Context(), fact.OptOut{Host: m.host, At: clock.Now()}))
		require.NoError(t, s.readOptOuts(t.Context()))
		check(t, m)
		require.Equal(t, fact.RuleOptedOut, m.schedule.Rule)
	})

	// The witnesses are never dialled: a function answers for them.
	t.Run("silence is the worker's only if enough others are silent", func(t *testing.T) {
		var online atomic.Bool
		n := &network{env: env, answers: func(context.Context, string) bool { return online.Load() }}
		n.sites = []string{"https://a.example/", "https://b.example/", "https://c.example/"}
		require.False(t, n.isCutOff(t.Context(), "www.a.example", time.Now()), "two other domains could share the outage")
		n.sites = append(n.sites, "https://d.example/")
		for _, host := range []string{"a.example", "b.example"} {
			require.True(t, n.isCutOff(t.Context(), host, time.Now()))
		}
		online.Store(true)
		clock.Advance(time.Second)
		require.False(t, n.isCutOff(t.Context(), "a.example", time.Now()))
		var changes []fact.Change
		err := env.Store.Journal.StatedChanges(t.Context(), clickhouse.Stored{UpTo: time.Now().Add(time.Hour)}, func(batch []fact.Change) error {
			changes = append(changes, batch...)
			return nil
		})
		require.NoError(t, err)
		var types []fact.ChangeType
		for _, c := range changes {
			if c.Entity == "" {
				types = append(types, c.Type)
			}
		}
		require.Equal(t, []fact.ChangeType{fact.ChangeCutOff, fact.ChangeReconnected}, types)
	})
}

func TestASeriesIsThereOnlyWhileItIsKnown(t *testing.T) {
	s, registry := series{NewMetrics(), []string{"service:a", "eu"}}, prometheus.NewRegistry()
	registry.MustRegister(s.Collectors()...)
	gauges := func() map[string]float64 {
		families, err := registry.Gather()
		require.NoError(t, err)
		values := map[string]float64{}
		for _, family := range families {
			if gauge := family.GetMetric()[0].GetGauge(); gauge != nil {
				values[family.GetName()] = gauge.GetValue()
			}
		}
		return values
	}
	const up, latency, expiry = "assay_monitor_up", "assay_monitor_latency_seconds", "assay_monitor_certificate_expiry_timestamp_seconds"
	s.observe(probe.Result{Probe: fact.Probe{Passed: true, LatencyMs: new(uint32(250))}, CertificateExpiry: time.Unix(1800, 0)})
	require.Equal(t, map[string]float64{up: 1, latency: 0.25, expiry: 1800}, gauges())
	s.observe(probe.Result{})
	require.Equal(t, map[string]float64{up: 0, expiry: 1800}, gauges())
	s.remove()
	require.Empty(t, gauges())
}
