package market

import (
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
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
	Market
	t     *testing.T
	clock *clockwork.FakeClock
}

func newFixture(t *testing.T, now time.Time) fixture {
	clock := clockwork.NewFakeClockAt(now)
	return fixture{Market{Deriver: derive.Deriver{Store: storetest.New(t)}, Clock: clock}, t, clock}
}

func (f fixture) read(id fact.ID, signal string, at time.Time, value float64) {
	require.NoError(f.t, facts.Readings.Insert(f.t.Context(), f.Deriver.Store.DB, []fact.Reading{{Entity: id, Signal: signal, At: at, Value: value}}))
}

// listed gives an application a score of 30, or of 0.
func (f fixture) listed(id fact.ID, at time.Time, value float64) {
	f.read(id, "mcp_registry_listed", at, value)
}

func (f fixture) describe(id fact.ID, at time.Time, status fact.Status, tags ...string) {
	listing := fact.Listing{Entity: id, At: at, Source: fact.SourceImport, Status: status, Tags: tags}
	require.NoError(f.t, facts.Listings.Insert(f.t.Context(), f.Deriver.Store.DB, []fact.Listing{listing}))
}

func (f fixture) at(t time.Time) *snapshot.Snapshot {
	s, err := f.scoredAt(f.t.Context(), t)
	require.NoError(f.t, err)
	return s
}

func (f fixture) tape(t time.Time) Index {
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
	require.NoError(t, facts.Aliases.Insert(t.Context(), f.Deriver.Store.DB, []fact.Alias{{Entity: "github:a/old", Target: "github:a/new", At: monday.Add(day)}}))
	f.clock.Advance(2 * week)
	var workers sync.WaitGroup
	failures := make([]error, 3)
	for i := range failures {
		workers.Go(func() { failures[i] = f.CatchUp(t.Context()) })
	}
	workers.Wait()
	require.Equal(t, make([]error, 3), failures)

	logged, err := f.Deriver.Store.Journal.Rebalances(t.Context(), fact.Earliest, monday.Add(9*week))
	require.NoError(t, err)
	var stories []string
	for _, r := range only(logged, "TAPE-100") {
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
	last, err := f.Deriver.Store.Journal.LastRebalanceLogged(t.Context())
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
	require.Equal(t, []IndexPoint{
		{midnight.Add(-day), new(30.0), new(0.0)}, {midnight, new(20.0), new(0.0)}, {now, new(15.0), new(0.0)},
	}, points)
	require.Equal(t, new(15.0), f.tape(now).Value())
	require.Equal(t, new(0.0), f.tape(now).Change(entity.Day))
}

func TestMoversAndSectors(t *testing.T) {
	f := newFixture(t, monday)
	for _, id := range []fact.ID{"app:falls", "app:rises", "app:newcomer"} {
		f.describe(id, monday.Add(-20*day), fact.Active, "capability:rag")
	}
	f.listed("app:falls", monday.Add(-20*day), 1)
	f.listed("app:falls", monday, 0)
	f.listed("app:rises", monday.Add(-20*day), 1)
	f.read("app:rises", "github_forks", monday, 200)
	f.listed("app:newcomer", monday, 1)

	movers, err := f.Movers(t.Context(), f.at(monday), MoverQuery{Period: entity.Week, Direction: Either, Limit: 10})
	require.NoError(t, err)
	require.Len(t, movers, 2)
	require.Equal(t, []string{"mcp_registry_listed", "github_forks"}, []string{movers[0].Driver.Signal, movers[1].Driver.Signal})
	require.InDeltaSlice(t, []float64{-30, 15}, []float64{movers[0].Change, movers[1].Change}, 1e-9)

	sectors := Sectors(f.at(monday), fact.Application, "capability:", entity.Week)
	require.Len(t, sectors, 1)
	require.Equal(t, 2, sectors[0].Compared)
	require.InDeltaSlice(t, []float64{25, -7.5}, []float64{sectors[0].Mean, *sectors[0].Change}, 1e-9)
}

func TestFlagsStayOnTheRecordAcrossARename(t *testing.T) {
	f := newFixture(t, monday)
	spike := monday.Add(-60 * day)
	for id, contributors := range map[fact.ID]float64{"github:a/lone": 1, "github:a/crowd": 40} {
		f.read(id, "github_stars", spike.Add(-day), 100)
		f.read(id, "github_contributors", spike.Add(-day), contributors)
	}
	f.read("github:a/crowd", "github_stars", spike, 1500)
	f.read("github:a/renamed", "github_stars", spike, 1500)
	require.NoError(t, facts.Aliases.Insert(t.Context(), f.Deriver.Store.DB, []fact.Alias{{Entity: "github:a/lone", Target: "github:a/renamed", At: spike}}))

	entities := f.at(monday).List(nil, snapshot.Order{})
	flags, err := f.Flags(t.Context(), entities, fact.Earliest, monday)
	require.NoError(t, err)
	require.Len(t, flags, 1)
	require.Len(t, flags["github:a/renamed"], 1)
	require.Equal(t, spike, flags["github:a/renamed"][0].RaisedAt)

	flags, err = f.Flags(t.Context(), entities, spike, monday)
	require.NoError(t, err)
	require.Empty(t, flags)
}
