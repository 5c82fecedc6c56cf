package report

import (
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/scoring"
)

func (h harness) members() []string {
	monday := scoring.LastRebalance(testWeek.End())
	logged, err := h.store.Journal.Rebalances(h.t.Context(), monday, monday)
	require.NoError(h.t, err)
	for _, r := range logged {
		if r.Index == "TAPE-100" {
			return r.Members
		}
	}
	return nil
}

func TestAnImportRevisesIndexAndReportOnceItHasSettled(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.readDaily("app:a", "github_stars", -2, 6, 100, 0)
	require.Contains(t, lines(h.round(0)), "indexes TAPE-100 came: 1 of 1")

	for i, id := range []fact.ID{"app:b", "app:c"} {
		h.readDaily(id, "github_stars", -2, 6, float64(200+i), 0)
		require.EqualValues(t, 1, h.round(pollEvery).Revision)
		require.Equal(t, []string{"app:a"}, h.members())
	}
	revised := h.round(pollEvery)
	require.EqualValues(t, 2, revised.Revision)
	require.Contains(t, lines(revised), "indexes TAPE-100 came: 3 of 3")
	require.Equal(t, []string{"app:c", "app:b", "app:a"}, h.members())
}

func TestAReportRevisesTheRebalanceThatItShows(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.readDaily("app:a", "github_stars", -2, 6, 100, 0)
	h.published()
	h.readDaily("app:b", "github_stars", -2, 6, 200, 0)
	require.Contains(t, lines(h.published()), "indexes TAPE-100 came: 2 of 2")
}

// interruptingClock runs something at its nth reading, which lets a test store a fact between two queries of a report.
type interruptingClock struct {
	clockwork.Clock
	mu        sync.Mutex
	left      int
	interrupt func()
}

func (c *interruptingClock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.left--; c.left == 0 {
		c.interrupt()
	}
	return c.Clock.Now()
}

func TestAReportIsNeverMadeFromTwoStates(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.readDaily("app:a", "github_stars", -2, 6, 100, 0)
	h.probeDaily(paidA, -7, 6, true)
	h.refresh()
	// The first reading is Publish's own. The second is for the indexes, after this week's checks and before last week's.
	h.Market.Clock = &interruptingClock{Clock: h.clock, left: 2, interrupt: func() { h.probeDaily(paidB, -7, 6, true) }}
	_, err := h.Publish(t.Context(), testWeek)
	require.ErrorIs(t, err, ErrUnsettled)
	revisions, err := h.store.Journal.ReportRevisions(t.Context())
	require.NoError(t, err)
	require.Empty(t, revisions)

	require.Subset(t, lines(h.published()), []string{"checks X402_SERVICE passed: 14 of 14", "services X402_SERVICE working: 2 of 2"})
}

func TestASlightChangeWaitsADay(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	var probes []fact.Probe
	for i := range 201 {
		probes = append(probes, fact.Probe{Entity: "service:a", At: onDay(6).Add(-time.Duration(i) * time.Minute), Passed: true})
	}
	storetest.Insert(t, h.store, facts.Probes, probes[:200]...)
	h.round(0)
	storetest.Insert(t, h.store, facts.Probes, probes[200])
	h.round(pollEvery)
	require.EqualValues(t, 1, h.round(pollEvery).Revision)
	require.Contains(t, lines(h.round(day)), "checks API_SERVICE passed: 201 of 201")
}

func TestTheServerRevisesAReportOfAnyAge(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.probeDaily(paidA, 0, 2, true)
	h.published()
	h.clock.Advance(60 * weekLength)
	h.refresh()
	weeks, err := h.dueWeeks(t.Context(), &round{now: h.clock.Now(), earliest: map[uint64]*time.Time{}, load: func(uint64) (*time.Time, error) { return new(onDay(3)), nil }})
	require.NoError(t, err)
	require.Len(t, weeks, catchUpWeeks+1)
	require.Equal(t, testWeek, weeks[catchUpWeeks])
}

func TestATrickleOfLateFactsIsComputedAboutTenTimesADay(t *testing.T) {
	var l progress
	tries := 0
	for now := onDay(0); now.Before(onDay(10)); now = now.Add(pollEvery) {
		if l.backedOff(now) {
			l.tries = append(l.tries, now)
			tries++
		}
	}
	require.InDelta(t, 100, tries, 20)
}
