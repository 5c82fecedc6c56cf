package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/store/rollup"
)

func TestRemovingProbesLeavesTheReportsAsTheyAre(t *testing.T) {
	h := newHarness(t)
	h.probeDaily("mcp:a", -14, 50, true)
	published := h.published()
	horizon := testWeek.Start.Add(7 * day)
	h.clock.Advance(50 * day)
	for range 3 {
		later := horizon.AddDate(100, 0, 0)
		require.NoError(t, h.store.Rollup.RemoveProbes(t.Context(), rollup.Removal{Before: horizon, TakenIn: later, Settled: later}))
	}
	h.readDaily("github:a/b", "github_stars", -3, -2, 10, 1) // a late fact that would revise the report
	require.Equal(t, published, h.round(0))
	require.Equal(t, published, h.published())

	revisions, err := h.store.Journal.ReportRevisions(t.Context())
	require.NoError(t, err)
	var weeks []string
	for _, stored := range revisions {
		weeks = append(weeks, stored.Week)
	}
	require.ElementsMatch(t, []string{"2026-W12", "2026-W19"}, weeks, "W19 is the first that needs no removed probe")
	_, err = h.Publish(t.Context(), testWeek.Previous())
	require.EqualError(t, err, "checks before 2026-03-23 are no longer kept (retention.probe_days), so 2026-W11 can have no report")
}
