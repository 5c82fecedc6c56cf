package rebalance

import (
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/internal/store"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	day  = 24 * time.Hour
	week = 7 * day
)

var monday = time.Date(2026, time.June, 15, 3, 0, 0, 0, time.UTC)

type fixture struct {
	Log
	t     *testing.T
	store *store.Store
	clock *clockwork.FakeClock
}

func newFixture(t *testing.T, now time.Time) fixture {
	st := storetest.New(t)
	clock := clockwork.NewFakeClockAt(now)
	return fixture{Log{Market: market.Market{Deriver: derive.Deriver{Store: st}, Clock: clock}}, t, st, clock}
}

// listed gives an application a score of 30, or of 0.
func (f fixture) listed(id fact.ID, at time.Time, value float64) {
	storetest.Insert(f.t, f.store, facts.Readings, fact.Reading{Entity: id, Signal: "mcp_registry_listed", At: at, Value: value})
}

func (f fixture) describe(id fact.ID, at time.Time, status fact.Status) {
	storetest.Insert(f.t, f.store, facts.Listings, fact.Listing{Entity: id, At: at, Source: fact.SourceImport, Status: status})
}

func (f fixture) at(t time.Time) *snapshot.Snapshot {
	s, err := f.Market.ScoredAt(f.t.Context(), t)
	require.NoError(f.t, err)
	return s
}

func (f fixture) tape(t time.Time) market.Index {
	indexes, err := f.Indexes(f.t.Context(), f.at(t))
	require.NoError(f.t, err)
	return indexes[0]
}

func TestEachMissedMondayIsLoggedOnce(t *testing.T) {
	f := newFixture(t, monday.Add(time.Hour))
	f.listed("github:a/old", monday.Add(-day), 1)
	f.listed("app:leaver", monday.Add(-day), 1)
	require.NoError(t, f.CatchUp(t.Context()))

	f.listed("app:late", monday.Add(day), 0)
	f.describe("app:leaver", monday.Add(day), fact.Deprecated)
	require.NoError(t, facts.Aliases.Insert(t.Context(), f.store.DB, []fact.Alias{{Entity: "github:a/old", Target: "github:a/new", At: monday.Add(day)}}))
	f.clock.Advance(2 * week)
	var workers sync.WaitGroup
	failures := make([]error, 3)
	for i := range failures {
		workers.Go(func() { failures[i] = f.CatchUp(t.Context()) })
	}
	workers.Wait()
	require.Equal(t, make([]error, 3), failures)

	logged, err := f.store.Journal.Rebalances(t.Context(), fact.Earliest, monday.Add(9*week))
	require.NoError(t, err)
	var stories []string
	for _, r := range ofIndex(logged, "TAPE-100") {
		stories = append(stories, r.Narrative)
	}
	require.Equal(t, []string{
		"TAPE-100 fills 2 of 100 places, led by app:leaver at 30.0. In: app:leaver, github:a/old.",
		"TAPE-100 fills 2 of 100 places, led by github:a/new at 30.0. In: app:late. Out: app:leaver.",
		"TAPE-100 fills 2 of 100 places, led by github:a/new at 30.0. Nothing changed.",
	}, stories)
}

func TestAMondayStillToComeIsNotLogged(t *testing.T) {
	f := newFixture(t, monday.Add(-time.Hour))
	f.listed("app:a", monday.Add(-day), 1)
	require.Nil(t, f.tape(monday.Add(-time.Hour)).Value())
	require.Len(t, f.tape(monday).Members, 1)
	last, err := f.store.Journal.LastRebalanceLogged(t.Context())
	require.NoError(t, err)
	require.Nil(t, last)
}

func TestAChangeComparesTheSameMembers(t *testing.T) {
	now := monday.Add(week + day + time.Hour)
	f := newFixture(t, now)
	f.listed("app:steady", monday.Add(-day), 1)
	f.listed("app:weak", monday.Add(day), 0)
	f.listed("app:leaver", monday.Add(-day), 1)
	f.describe("app:leaver", now.Add(-time.Hour), fact.Deprecated)

	points, err := f.History(t.Context(), f.at(now), f.tape(now), 2)
	require.NoError(t, err)
	midnight := fact.Daily.SlotStart(now)
	require.Equal(t, []market.IndexPoint{
		{At: midnight.Add(-day), Value: new(30.0), Change: new(0.0)},
		{At: midnight, Value: new(20.0), Change: new(0.0)},
		{At: now, Value: new(15.0), Change: new(0.0)},
	}, points)
	require.Equal(t, new(15.0), f.tape(now).Value())
	require.Equal(t, new(0.0), f.tape(now).Change(entity.Day))
}
