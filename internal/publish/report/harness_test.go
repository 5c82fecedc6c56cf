package report

import (
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/market"
	"assay/internal/figures/refresh"
	"assay/internal/store"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

// testWeek is 2026-W12.
var testWeek = Week{time.Date(2026, time.March, 16, 0, 0, 0, 0, time.UTC)}

// onDay is noon, so many days from the start of testWeek.
func onDay(n int) time.Time { return testWeek.Start.AddDate(0, 0, n).Add(12 * time.Hour) }

type harness struct {
	*Publisher
	t         *testing.T
	store     *store.Store
	clock     *clockwork.FakeClock
	refresher *refresh.Refresher
}

// newHarness begins an hour after testWeek.
func newHarness(t *testing.T) harness {
	s, clock := storetest.New(t), clockwork.NewFakeClockAt(testWeek.End().Add(time.Hour))
	deriver := derive.Deriver{Store: s}
	return harness{&Publisher{Market: market.Market{Deriver: deriver, Clock: clock}}, t, s, clock, refresh.NewRefresher(deriver, clock)}
}

func (h harness) refresh() {
	storetest.Settle(h.t, h.store)
	require.NoError(h.t, h.refresher.Refresh(h.t.Context()))
}

func (h harness) published() *Report {
	h.refresh()
	published, err := h.Publish(h.t.Context(), testWeek)
	require.NoError(h.t, err)
	return published
}

// round is one round of the server after some time. It gives testWeek's newest revision.
func (h harness) round(after time.Duration) *Report {
	h.clock.Advance(after)
	h.refresh()
	require.NoError(h.t, h.CatchUp(h.t.Context()))
	found, err := Find(h.t.Context(), h.store.Journal, testWeek.String(), 0)
	require.NoError(h.t, err)
	return found
}

// probeDaily checks a service on the days from first to last.
func (h harness) probeDaily(id fact.ID, first, last int, passed bool) {
	var probes []fact.Probe
	for n := first; n <= last; n++ {
		probes = append(probes, fact.Probe{Entity: id, At: onDay(n), Passed: passed, Status: new(uint16(402))})
	}
	storetest.Insert(h.t, h.store, facts.Probes, probes...)
}

// readDaily reads a signal on the days from first to last. It grows by step each day.
func (h harness) readDaily(id fact.ID, signal string, first, last int, value, step float64) {
	var readings []fact.Reading
	for n := first; n <= last; n++ {
		readings = append(readings, fact.Reading{Entity: id, Signal: signal, At: onDay(n), Value: value + step*float64(n-first)})
	}
	storetest.Insert(h.t, h.store, facts.Readings, readings...)
}

// lines gives each figure as "section key metric: value of denominator".
func lines(r *Report) []string {
	var all []string
	for _, f := range r.Figures {
		all = append(all, strings.Join([]string{f.Section, f.Key, f.Metric}, " ")+": "+f.outOf())
	}
	return all
}
