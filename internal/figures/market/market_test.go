package market

import (
	"slices"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

var monday = time.Date(2026, time.June, 15, 3, 0, 0, 0, time.UTC)

type fixture struct {
	Market
	t *testing.T
}

func newFixture(t *testing.T, now time.Time) fixture {
	clock := clockwork.NewFakeClockAt(now)
	return fixture{Market{Deriver: derive.Deriver{Store: storetest.New(t)}, Clock: clock}, t}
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
	b := snapshot.NewBuilder()
	require.NoError(f.t, f.Deriver.Scored(f.t.Context(), t, b.Emit))
	return b.Snapshot(t, 0)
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

	entities := slices.Collect(f.at(monday).Select(row.Filter{}))
	flags, err := f.Flags(t.Context(), entities, fact.Earliest, monday)
	require.NoError(t, err)
	require.Len(t, flags, 1)
	require.Len(t, flags["github:a/renamed"], 1)
	require.Equal(t, spike, flags["github:a/renamed"][0].RaisedAt)

	flags, err = f.Flags(t.Context(), entities, spike, monday)
	require.NoError(t, err)
	require.Empty(t, flags)
}
