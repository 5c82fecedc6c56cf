package refresh_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/refresh"
	"assay/internal/figures/snapshot"
	"assay/internal/store/facts"
	"assay/internal/store/generations"
	"assay/internal/testkit/storetest"
)

// mischief stores facts dated so that they enter or leave some window within the next minutes, and amends earlier ones.
type mischief struct {
	*world
	r        *rand.Rand
	probes   []fact.Probe
	readings []fact.Reading
}

func (m *mischief) when() time.Time {
	age := pick(m.r, 0, 0, day, 2*day, 7*day, 8*day, 14*day, 30*day, 31*day, 37*day)
	return m.clock.Now().Add(-age + time.Duration(m.r.IntN(20)-5)*time.Minute)
}

func (m *mischief) service() fact.ID {
	return fact.ID(fmt.Sprint(pick(m.r, "mcp:example.h/", "x402:https://h.example/"), m.r.IntN(15)))
}

func (m *mischief) model() fact.ID { return fact.ID(fmt.Sprint("model:v/", m.r.IntN(30))) }

func (m *mischief) probe() fact.Probe {
	return fact.Probe{
		Entity: m.service(), At: m.when(), Passed: m.r.IntN(3) > 0, LatencyMs: new(m.r.Uint32N(500)), Protocols: pick(m.r, 0, fact.ProtocolX402, fact.ProtocolX402, fact.ProtocolMPP),
	}
}

func costing(amount string) []fact.Offer {
	return []fact.Offer{{Scheme: "exact", Network: "eip155:8453", Asset: "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", Amount: amount}}
}

func several[T any](m *mischief, table facts.Table[T], n int, one func() T) []T {
	rows := make([]T, n)
	for i := range rows {
		rows[i] = one()
	}
	storetest.Insert(m.t, m.deriver.Store, table, rows...)
	return rows
}

func amend[T any](m *mischief, table facts.Table[T], rows []T, retract bool) {
	unmatched, err := table.Correct(m.t.Context(), m.deriver.Store.DB, rows, fact.Amendment{Retract: retract, Reason: "test"})
	require.NoError(m.t, err)
	require.Empty(m.t, unmatched)
}

func (m *mischief) act(turn int) {
	switch r := m.r; turn % 8 {
	case 0:
		m.probes = several(m, facts.Probes, 40, m.probe)
		several(m, facts.Terms, 15, func() fact.Terms { return fact.Terms{Entity: m.service(), At: m.when(), Offers: costing("1000")} })
		several(m, facts.Listings, 15, func() fact.Listing {
			return fact.Listing{Entity: m.service(), At: m.when(), Source: fact.SourceX402Coinbase, Details: fact.ListingDetails{Paid: &fact.PaidDetails{Offers: costing("2000")}}}
		})
		m.readings = several(m, facts.Readings, 60, func() fact.Reading {
			signal := pick(r, "github_stars", "github_contributors", "hf_downloads_30d", "hf_trending_rank")
			return fact.Reading{Entity: m.model(), At: m.when(), Signal: signal, Value: pick(r, 1.0, 20, 3000)}
		})
	case 1, 4, 7:
		several(m, facts.Probes, 30, m.probe)
	case 2:
		several(m, facts.Schedules, 10, func() fact.Schedule {
			return fact.Schedule{Entity: m.service(), At: m.when(), Interval: pick(r, fact.Intervals...)}
		})
		several(m, facts.Listings, 15, func() fact.Listing {
			return fact.Listing{Entity: m.model(), At: m.when(), Source: fact.SourceImport, Status: pick(r, fact.Active, fact.Deprecated, fact.Deleted)}
		})
	case 3:
		amend(m, facts.Probes, m.probes[:20], true)
		amend(m, facts.Readings, m.readings[:20], true)
		m.probes[20].Passed, m.readings[20].Value = !m.probes[20].Passed, 77
		amend(m, facts.Probes, m.probes[20:21], false)
		amend(m, facts.Readings, m.readings[20:21], false)
	case 5:
		several(m, facts.BenchmarkResults, 6, func() fact.BenchmarkResult {
			return fact.BenchmarkResult{Entity: pick[fact.ID](r, "model:v/1", "model:v/2"), At: m.when(), Benchmark: pick(r, "a", "b", "c"), Score: r.Float64()}
		})
	case 6:
		several(m, facts.Aliases, 2, func() fact.Alias { return fact.Alias{Entity: m.model(), At: m.when(), Target: m.model()} })
	}
}

func TestRefreshingBitByBitGivesWhatComputingAfreshDoes(t *testing.T) {
	t.Parallel()
	m := &mischief{world: newWorld(t, storetest.New(t)), r: rand.New(rand.NewPCG(2, 2))}
	m.clock.Advance(time.Date(2027, time.January, 31, 22, 0, 0, 0, time.UTC).Sub(noon)) // a day, a week and a month are about to end
	var origin uint64
	lagging := snapshot.NewLoader(m.deriver, m.clock)
	for turn := range 18 {
		m.act(turn)
		m.clock.Advance(4 * time.Minute)
		switch turn {
		case 4, 8, 12: // across one hour's end, or two, while facts still fall due
			m.clock.Advance(time.Duration(turn) * 10 * time.Minute)
		case 16: // the reader has to replace all that it holds
			m.refresher, origin = refresh.NewRefresher(m.deriver, m.clock), 0
		}
		readers := []*snapshot.Snapshot{m.refresh()}
		origin = cmp.Or(origin, m.latest().Origin)
		require.Equal(t, origin, m.latest().Origin, "no other base is computed from nothing")
		require.Equal(t, m.clock.Now(), readers[0].At)
		if turn%7 == 0 { // one reader has missed whole bases, and another has only now started
			readers = append(readers, load(t, lagging), load(t, snapshot.NewLoader(m.deriver, m.clock)))
		}
		m.requireAsAfresh(fmt.Sprint("turn ", turn), readers...)
	}
}

// requireAsAfresh holds snapshots of the present equal to computing every entity from the facts.
func (w *world) requireAsAfresh(when string, snapshots ...*snapshot.Snapshot) {
	w.t.Helper()
	afresh := deriveAll(w.t, w.deriver, w.clock.Now())
	for _, current := range snapshots {
		requireHolds(w.t, afresh, current, when)
	}
}

func requireHolds(t *testing.T, all map[fact.ID]*entity.Entity, got *snapshot.Snapshot, when string) {
	t.Helper()
	for id, want := range all {
		require.JSONEq(t, asJSON(t, row.Of(want).Entity()), asJSON(t, got.Stored(id)), when)
	}
	for e := range got.Select(row.Filter{}) {
		require.Contains(t, all, e.ID, when)
	}
}

func asJSON[T any](t *testing.T, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestNothingIsPublishedWhileNothingChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.New(t))
	first := w.refresh()
	w.clock.Advance(refresh.Heartbeat - time.Second)
	require.Same(t, first, w.refresh())
	w.clock.Advance(time.Second)
	require.Equal(t, w.clock.Now(), w.refresh().At)
}

func TestOnlyTheLastThreeBasesAreKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.New(t))
	var published []generations.Generation
	for range 4 {
		storetest.Insert(t, w.deriver.Store, facts.Probes, fact.Probe{Entity: "mcp:a", At: w.clock.Now()})
		w.refresh()
		w.refresh() // which takes up the new base
		published = append(published, w.latest())
		w.clock.Advance(time.Hour)
	}
	for i, g := range published {
		kept, err := w.deriver.Store.Generations.GenerationNumbered(t.Context(), g.Number)
		require.NoError(t, err)
		require.Equal(t, i > 0, kept.Number != 0)
		rows, err := w.deriver.Store.Generations.LoadRows(t.Context(), g, 0, holdsNothing)
		require.NoError(t, err)
		require.Len(t, rows, min(i, 1))
	}
}

func holdsNothing(uint64) *row.Row { return nil }

func TestTheHourMovesSlotsAndStalenessWithNoNewFact(t *testing.T) {
	t.Parallel()
	const id = "mcp:a"
	w := newWorld(t, storetest.New(t))
	storetest.Insert(t, w.deriver.Store, facts.Schedules, fact.Schedule{Entity: id, At: noon.Add(-2 * time.Hour), Interval: fact.Hourly})
	storetest.Insert(t, w.deriver.Store, facts.Probes, fact.Probe{Entity: id, At: noon.Add(-time.Minute), Passed: true, LatencyMs: new(uint32(80))},
		fact.Probe{Entity: id, At: noon.Add(-3 * day), LatencyMs: new(uint32(20))})
	for hours, health := range []entity.Health{entity.Passing, entity.Passing, entity.Stale, entity.Stale} {
		window := w.refresh().Entity(id).Window
		require.Equal(t, health, window.Health, hours)
		require.Equal(t, []uint32{uint32(2 + hours), uint32(1 + hours), 1, 1, 80},
			[]uint32{*window.Expected, *window.Missed, window.Passed, window.Failed, *window.LatencyP95Ms}, hours)
		w.clock.Advance(time.Hour)
	}
}

func TestAServiceIsUnlistedTheMomentItsGraceEnds(t *testing.T) {
	t.Parallel()
	const id = "x402:https://h.example/paid"
	w, lastSeen := newWorld(t, storetest.New(t)), noon.Add(-entity.ListedGrace+90*time.Minute)
	storetest.Insert(t, w.deriver.Store, facts.Listings, fact.Listing{Entity: id, At: lastSeen, Source: fact.SourceX402Coinbase})
	storetest.Insert(t, w.deriver.Store, facts.Presences, fact.Presence{Entity: id, At: noon, Source: fact.SourceX402Coinbase, LastSeenAt: &lastSeen})
	require.True(t, *w.refresh().Entity(id).Service.Listed)
	w.clock.Advance(89 * time.Minute)
	require.True(t, *w.refresh().Entity(id).Service.Listed)
	w.clock.Advance(time.Minute)
	require.False(t, *w.refresh().Entity(id).Service.Listed)
}

func TestAProbeThatFindsNothingNewWritesOnlyTheWindow(t *testing.T) {
	t.Parallel()
	const id = "x402:https://h.example/paid"
	w := newWorld(t, storetest.New(t))
	probed := func(protocols fact.Protocols) (*entity.Entity, []*row.Row) {
		before := w.refresh().Generation
		w.clock.Advance(time.Minute)
		storetest.Insert(t, w.deriver.Store, facts.Probes, fact.Probe{Entity: id, At: w.clock.Now(), Passed: true, Protocols: protocols})
		current := w.refresh()
		profiles, err := w.deriver.Store.Generations.LoadRows(t.Context(), w.latest(), before, holdsNothing)
		require.NoError(t, err)
		return current.Entity(id), profiles
	}
	storetest.Insert(t, w.deriver.Store, facts.Terms, fact.Terms{Entity: id, At: noon, Offers: costing("1000")})
	first, profiles := probed(fact.ProtocolX402)
	require.Len(t, profiles, 1)

	second, profiles := probed(fact.ProtocolX402)
	require.Empty(t, profiles)
	require.EqualValues(t, 2, second.Window.Passed)
	require.Equal(t, noon.Add(2*time.Minute), second.Service.Price.CheckedAt)
	require.Equal(t, noon.Add(time.Minute), first.Service.Price.CheckedAt, "an earlier snapshot stays as it was")

	third, profiles := probed(fact.ProtocolMPP)
	require.Len(t, profiles, 1)
	require.Equal(t, fact.ProtocolMPP, third.Service.Protocols)
}
