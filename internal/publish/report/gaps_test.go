package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

const (
	paidA fact.ID = "x402:https://a.example/"
	paidB fact.ID = "x402:https://b.example/"
	paidC fact.ID = "x402:https://c.example/"
)

func TestAWeekWithoutChecksHasCaveatsAndNoHeadline(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.probeDaily(paidA, -20, -1, true)
	h.probeDaily(paidB, -20, -1, false)
	storetest.Insert(t, h.store, facts.Listings, fact.Listing{Entity: paidC, At: onDay(-3), Source: fact.SourceImport})
	storetest.Insert(t, h.store, facts.Terms, fact.Terms{Entity: paidA, At: onDay(-20)})

	r := h.published()
	require.Empty(t, r.Headlines)
	require.Equal(t, []string{
		"No checks of x402 services were made this week, so how they did in it is unknown.",
		"1 of 3 x402 services had never been checked by the week's end. They count as neither working nor failing.",
		"2 of 3 x402 services had no recent check at the week's end. They count as neither working nor failing.",
	}, r.Caveats)
	require.Subset(t, lines(r), []string{
		"services X402_SERVICE working: – of 3", "services X402_SERVICE failing: – of 3",
		"services X402_SERVICE stale: 2 of 3", "services X402_SERVICE unchecked: 1 of 3",
		"payment_challenges X402_SERVICE invalid: – of 0", "terms ALL changes: – of 1", "documents ALL changes: – of 0", "flags ALL raised: – of 0",
	})
}

func TestFewerChecksAreNoChange(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	for id, passed := range map[fact.ID]bool{"service:up": true, "service:down": false} {
		h.probeDaily(id, -20, -1, passed)
		h.probeDaily(id+"-dropped", -20, -1, passed)
		h.probeDaily(id, 5, 6, passed)
	}
	r := h.published()
	require.Empty(t, r.Headlines)
	require.Contains(t, r.Caveats, "Checks of API services were made on only 2 of the 7 days.")
}

func TestChecksAfterAGapAreNoChange(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.probeDaily(paidA, -20, -8, true)
	h.probeDaily(paidA, 0, 6, true)
	r := h.published()
	require.Empty(t, r.Headlines)
	require.Equal(t, []string{"No checks of x402 services were made the week before, so there is nothing to compare them with."}, r.Caveats)
}

func TestAHeadlineCountsOnlyServicesOfKnownHealth(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.probeDaily(paidA, -20, 6, true)
	h.probeDaily(paidB, -20, 3, true)
	h.probeDaily(paidB, 4, 6, false)
	h.probeDaily(paidC, -20, -1, true)
	require.Subset(t, h.published().Headlines, []string{
		"1 of 2 recently checked x402 services were passing at the week's end (week before: 3 of 3).",
		"Failed checks of x402 services: 3 of 14 (week before: 0 of 21).",
	})
}

func TestReadingsThatBeginOrExpireMoveNobody(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	for _, id := range []fact.ID{"app:half-expired", "app:widened", "app:second-week"} {
		first := -40
		if id == "app:second-week" {
			first = -3
		}
		h.readDaily(id, "github_stars", first, 6, 1000, 0)
	}
	h.readDaily("app:half-expired", "github_forks", -40, -26, 500, 0)
	h.readDaily("app:widened", "github_forks", 2, 6, 500, 0)
	h.readDaily("app:expired", "github_stars", -40, -26, 1000, 0)
	h.readDaily("app:grows", "github_stars", -40, 6, 1000, 20)

	r := h.published()
	moved, err := r.Section(movers.ID)
	require.NoError(t, err)
	require.Len(t, moved, 2)
	require.Equal(t, "app:grows", moved[0].Key)
	require.Contains(t, lines(r), "flags ALL raised: – of 5", "no rule had both of its signals")
	require.Len(t, r.Headlines, 2)
	require.Contains(t, r.Headlines, "New members of TAPE-100: 1 of 5 (week before: 0).")
	require.Equal(t, []string{
		"Scores that became unknown because their readings expired: 1.",
		"Scores that moved mostly because readings began, expired or were not renewed: 3. They are not among the movers.",
		"Members of TAPE-100 without a score at the week's end: 1. They lower its value.",
	}, r.Caveats)
}

func TestAnIndexWhoseReadingsAllExpiredHasNoValue(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.readDaily("app:expired", "github_stars", -40, -26, 1000, 0)
	r := h.published()
	require.Contains(t, lines(r), "indexes TAPE-100 value: – of 100")
	require.Empty(t, r.Headlines)
	require.Contains(t, r.Caveats, "No signals of applications were read this week, so their scores rest on older readings or on benchmarks alone.")
}
