package refresh_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/refresh"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

func TestEachDayAComputationFromNothingCountsAndMendsWhatWasCarriedOverWrongly(t *testing.T) {
	t.Parallel()
	m := &mischief{world: newWorld(t, storetest.New(t)), r: rand.New(rand.NewPCG(3, 3))}
	var checks []refresh.CarryOverCheck
	m.refresher.OnCarryOverCheck(func(check refresh.CarryOverCheck) { checks = append(checks, check) })
	// The listing is so old that nothing about it falls due.
	storetest.Insert(t, m.deriver.Store, facts.Listings, fact.Listing{Entity: "mcp:a", At: noon.Add(-200 * day), Source: fact.SourceImport, Name: "as listed"})
	m.refresh()
	origin := m.latest().Origin
	for turn := range 7 {
		m.act(turn)
		m.clock.Advance(3 * time.Hour)
		m.refresh()
	}
	require.Empty(t, checks)
	require.Equal(t, origin, m.latest().Origin)

	// A stored profile goes wrong, as it would if the agenda had missed a change.
	wrong := *m.refresh().Entity("mcp:a")
	wrong.Name = "stale"
	require.NoError(t, m.deriver.Store.Generations.WriteEntities(t.Context(), m.latest(), []*entity.Entity{&wrong}))
	before := m.latest()
	m.clock.Advance(3 * time.Hour)
	m.refresh()
	m.refresh() // the first may only have ended a carry-over
	current := m.refresh()

	require.Len(t, checks, 1)
	require.Equal(t, []fact.ID{"mcp:a"}, checks[0].Different)
	require.Equal(t, len(deriveAll(t, m.deriver, m.clock.Now()))-1, checks[0].Same)
	require.Equal(t, origin, m.latest().Origin, "no reader has to load everything again")
	m.requireAsAfresh("after the check", current)
	kept, err := m.deriver.Store.Generations.GenerationNumbered(t.Context(), before.Number)
	require.NoError(t, err)
	require.Equal(t, before.Number, kept.Number, "cursors into the last hour's base still work")

	m.clock.Advance(time.Hour)
	m.requireAsAfresh("an hour later", m.refresh())
	require.Len(t, checks, 1)
}

func TestATakeoverLeavesBehindWhatWasNeverPublished(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.New(t))
	storetest.Insert(t, w.deriver.Store, facts.Listings, fact.Listing{Entity: "mcp:a", At: noon, Source: fact.SourceImport, Name: "as listed"})
	w.refresh()
	cutOff := w.latest()
	cutOff.Number++
	require.NoError(t, w.deriver.Store.Generations.WriteEntities(t.Context(), cutOff, []*entity.Entity{
		{ID: "mcp:a", Kind: fact.MCPServer, Name: "never published", FirstSeenAt: noon, Window: &entity.Window{}},
	}))

	w.clock.Advance(refresh.Heartbeat)
	w.refresher = refresh.NewRefresher(w.deriver, w.clock)
	require.Equal(t, "as listed", w.refresh().Entity("mcp:a").Name)
}
