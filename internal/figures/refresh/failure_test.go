package refresh_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/refresh"
	"assay/internal/platform/lease"
	"assay/internal/store/facts"
	"assay/internal/store/generations"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

// faultyWorld is a world whose refresher reaches ClickHouse through a proxy.
type faultyWorld struct {
	*mischief
	proxy   *testenv.Proxy
	proxied derive.Deriver
	dsn     string
}

func newFaultyWorld(t *testing.T) *faultyWorld {
	t.Helper()
	testenv.SkipOnCluster(t, "its shards are not reached through the proxy")
	dsn := testenv.ClickHouseDSN(t)
	w := &faultyWorld{dsn: dsn, proxy: testenv.NewProxy(t, dsn)}
	w.mischief = &mischief{world: newWorld(t, storetest.Open(t, dsn)), r: rand.New(rand.NewPCG(3, 3))}
	w.proxied = derive.Deriver{Store: storetest.Open(t, w.proxy.URL)}
	w.refresher = refresh.NewRefresher(w.proxied, w.clock)
	w.act(0)
	w.refresh()
	return w
}

// storedBases counts the bases that take up disk, published or not.
func (w *faultyWorld) storedBases() int {
	options, err := clickhouse.ParseDSN(w.dsn)
	require.NoError(w.t, err)
	db := clickhouse.OpenDB(options)
	defer func() { _ = db.Close() }()
	var count int
	require.NoError(w.t, db.QueryRowContext(w.t.Context(), `SELECT uniqExact(base) FROM merge('^derived_(profiles|windows|scores)')`).Scan(&count))
	return count
}

func TestAFailureAtAnyStepOfARefreshLosesNothing(t *testing.T) {
	t.Parallel()
	w := newFaultyWorld(t)
	for _, step := range []struct {
		name, statement string
		fault           testenv.Fault
		newHour         bool
		goesOn          bool // no base from nothing is needed afterwards
	}{
		{name: "watermark", statement: "system.processes", fault: testenv.Garble, goesOn: true},
		{name: "new facts", statement: "SELECT type, min(at)", fault: testenv.Garble, goesOn: true},
		{name: "rollup", statement: "INSERT INTO probe_weeks", fault: testenv.Garble, goesOn: true},
		{name: "rollup's reply", statement: "INSERT INTO probe_weeks", fault: testenv.LoseReply, goesOn: true},
		{name: "agenda", statement: "AS due", fault: testenv.Garble, newHour: true},
		{name: "entities with new facts", statement: "min(probe)", fault: testenv.Garble},
		{name: "computing", statement: "FROM probe_weeks", fault: testenv.Garble},
		{name: "profiles", statement: "INSERT INTO derived_profiles", fault: testenv.Garble},
		{name: "windows", statement: "INSERT INTO derived_windows", fault: testenv.Garble},
		{name: "scores", statement: "INSERT INTO derived_scores", fault: testenv.LoseReply},
		{name: "carrying over", statement: "SELECT * REPLACE", fault: testenv.LoseReply, newHour: true},
		{name: "publishing", statement: "INSERT INTO generations", fault: testenv.Garble},
		{name: "publishing's reply", statement: "INSERT INTO generations", fault: testenv.LoseReply},
		{name: "dropping old bases", statement: "DROP PARTITION", fault: testenv.Garble, newHour: true, goesOn: true},
	} {
		t.Log(step.name)
		several(w.mischief, facts.Probes, 40, w.probe)
		storetest.Insert(t, w.deriver.Store, facts.Readings, fact.Reading{Entity: w.model(), At: w.clock.Now(), Signal: "github_stars", Value: 50})
		storetest.Settle(t, w.deriver.Store)
		w.clock.Advance(time.Second)
		if step.newHour {
			w.clock.Advance(time.Hour)
		}
		origin := w.latest().Origin
		failed := w.proxy.On(step.statement, step.fault)
		err := w.refresher.Refresh(t.Context())
		if err == nil && step.newHour { // a new base is taken up by the refresh after the one that began it
			err = w.refresher.Refresh(t.Context())
		}
		require.Error(t, err, step.name)
		require.Positive(t, failed(), step.name)
		w.proxy.Mend()
		w.clock.Advance(time.Second)
		w.requireAsAfresh(step.name, w.refresh())
		require.Equal(t, step.goesOn, w.latest().Origin == origin, step.name)
		require.LessOrEqual(t, w.storedBases(), 3, step.name)
	}
}

func TestWhileOldBasesCannotBeDroppedTheFiguresGoOnAndTheDiskDoesNotFill(t *testing.T) {
	t.Parallel()
	w := newFaultyWorld(t)
	w.refresher.WithMostUndropped(2)
	anHourPasses := func() error {
		w.clock.Advance(time.Hour)
		several(w.mischief, facts.Probes, 60, w.probe)
		storetest.Settle(t, w.deriver.Store)
		return errors.Join(w.refresher.Refresh(t.Context()), w.refresher.Refresh(t.Context()))
	}
	require.NoError(t, errors.Join(anHourPasses(), anHourPasses()))
	w.proxy.On("DROP PARTITION", testenv.Garble)
	for range 4 {
		require.ErrorContains(t, anHourPasses(), "dropping old bases")
		require.Equal(t, w.clock.Now(), w.latest().At)
	}
	require.Equal(t, 5, w.storedBases())

	w.proxy.Mend()
	w.refresh()
	w.requireAsAfresh("mended", w.refresh())
	require.Equal(t, 3, w.storedBases())
}

func TestBasesThatAreNeverPublishedDoNotPileUp(t *testing.T) {
	t.Parallel()
	w := newFaultyWorld(t)
	w.proxy.On("INSERT INTO generations", testenv.Garble)
	for try := range 4 {
		if try%2 == 0 { // as after a crash
			w.refresher = refresh.NewRefresher(w.proxied, w.clock)
		}
		require.Error(t, w.refresher.Refresh(t.Context()))
	}
	require.Equal(t, 2, w.storedBases(), "the published one and the last try")
}

func TestARefresherThatHasNotNoticedItsLostLeasePublishesNothing(t *testing.T) {
	t.Parallel()
	w, client := newWorld(t, storetest.New(t)), testenv.Redis(t)
	storetest.Insert(t, w.deriver.Store, facts.Probes, fact.Probe{Entity: "mcp:a", At: noon})
	var successors generations.Generation
	err := lease.Hold(t.Context(), client, "refresher", time.Hour, func(held context.Context) error {
		require.NoError(t, w.refresher.Refresh(held))
		require.NoError(t, client.FlushDB(t.Context()).Err())
		require.NoError(t, lease.Hold(t.Context(), client, "refresher", time.Hour, refresh.NewRefresher(w.deriver, w.clock).Refresh))
		successors = w.latest()
		w.clock.Advance(refresh.Heartbeat)
		return w.refresher.Refresh(held)
	})
	require.ErrorContains(t, err, "the lease was lost")
	require.Equal(t, successors, w.latest())
}
