package report

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIncidentsCountInTheWeekThatDecidedThem(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.probeDaily(paidA, -3, 0, false) // opened the week before, and resolved in this one
	h.probeDaily(paidA, 1, 6, true)
	h.probeDaily(paidB, 5, 6, false)
	h.probeDaily(paidC, 6, 6, false) // one failure is none

	require.Subset(t, lines(h.published()), []string{
		"incidents X402_SERVICE opened: 1 of 2", "incidents X402_SERVICE resolved: 1 of 2", "incidents X402_SERVICE still_open: 1 of 2",
		"incidents X402_SERVICE median_minutes: 5,760 of 1", "incidents MCP_SERVER opened: – of 0",
	})
}
