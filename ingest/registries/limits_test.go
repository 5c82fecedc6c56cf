package registries

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func TestPayAIThrottlesWithA503(t *testing.T) {
	r := newRig(t, fact.SourceX402PayAI, listOf(1000, resources(3)))
	limits := make(chan string, 3)
	r.intercept.Store(new(func(w http.ResponseWriter, request *http.Request) bool {
		limits <- request.URL.Query().Get("limit")
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	}))
	run, _ := r.env.Run(t.Context(), r.source)
	require.Equal(t, fact.RunThrottled, run.Outcome)
	require.Equal(t, "1000", <-limits)
}

func TestARunThatIsOutOfTimeIsPartialIfItMadeProgress(t *testing.T) {
	r := newRig(t, fact.SourceMCPRegistry, servers(150))
	// The second page is still awaited when the run's time ends.
	r.intercept.Store(new(func(w http.ResponseWriter, request *http.Request) bool {
		if request.URL.Query().Has("cursor") {
			r.clock.Advance(10 * time.Minute)
			w.WriteHeader(http.StatusGatewayTimeout)
		}
		return request.URL.Query().Has("cursor")
	}))
	outcome := func() fact.RunOutcome {
		run, _ := r.env.Run(t.Context(), r.source)
		return run.Outcome
	}
	require.Equal(t, fact.RunPartial, outcome())
	require.Equal(t, fact.RunFailed, outcome(), "this one stored no page")

	r.intercept.Store(nil)
	require.EqualValues(t, 50, r.pass().Read)
}

func TestNoPayersForNearlyEveryServiceIsAnOutage(t *testing.T) {
	rows, list := resources(20), listOf(100, nil)
	r := newRig(t, fact.SourceX402Coinbase, list)
	payersOfFirst := func(zeros int) uint32 {
		for i := range rows {
			rows[i].Payers = new(150)
			if i < zeros {
				rows[i].Payers = new(0)
			}
		}
		list.Set(rows...)
		r.clock.Advance(day)
		r.pass()
		return *r.entities()["x402:https://api.demo.test/0"].Service.Usage.Payers
	}
	require.EqualValues(t, 150, payersOfFirst(0))
	require.EqualValues(t, 150, payersOfFirst(19))
	require.Zero(t, payersOfFirst(12))
}
