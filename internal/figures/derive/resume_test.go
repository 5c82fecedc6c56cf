package derive_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/store/facts"
	"assay/internal/store/generations"
	"assay/internal/testkit/storetest"
)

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

	w.clock.Advance(derive.Heartbeat)
	w.refresher = derive.NewRefresher(w.deriver, w.clock).ResumingAnySize()
	require.Equal(t, "as listed", w.refresh().Entity("mcp:a").Name)
	require.Equal(t, cutOff.Origin, w.latest().Origin)
}

func TestATakeoverComputesFromNothingWhenItCannotGoOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.New(t))
	storetest.Insert(t, w.deriver.Store, facts.Probes, fact.Probe{Entity: "mcp:a", At: noon})
	w.refresh()
	for cause, alter := range map[string]func(*generations.Generation){
		"another build wrote the last": func(g *generations.Generation) { g.Build = "v0.9.0 1 1" },
		"the last is old":              func(g *generations.Generation) { g.At = g.At.Add(-4 * time.Hour) },
		"the clock went back":          func(g *generations.Generation) { g.At = g.At.Add(time.Second) },
		"it is told to":                func(*generations.Generation) { w.refresher.FromNothing() },
	} {
		w.refresher = derive.NewRefresher(w.deriver, w.clock).ResumingAnySize()
		last := w.latest()
		last.Number++
		alter(&last)
		require.NoError(t, w.deriver.Store.Generations.Publish(t.Context(), last))
		w.refresh()
		require.NotEqual(t, last.Origin, w.latest().Origin, cause)
	}
}
