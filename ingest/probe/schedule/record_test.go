package schedule

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
	"assay/internal/sim/simservices"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

func (r *rig) restart() {
	r.stopAll()
	r.addWorker()
}

func TestACheckWithoutAVerdictIsNeitherPassedFailedNorMissed(t *testing.T) {
	r := newRig(t, 1)
	var walled atomic.Bool
	base := r.host(func(w http.ResponseWriter, request *http.Request) {
		if walled.Load() {
			w.Header().Set("Cf-Mitigated", "challenge")
			w.WriteHeader(http.StatusForbidden)
			return
		}
		paywall(w, request)
	})
	id := r.list(100, base+"/")[0]
	r.runUntil(time.Hour)
	walled.Store(true)
	r.runUntil(2 * time.Hour)
	r.restart()
	r.runUntil(4 * time.Hour)
	w := r.windows(id)[id]
	require.Equal(t, entity.NoVerdict, w.Health)
	require.Equal(t, [3]uint32{1, 0, 0}, [3]uint32{w.Passed, w.Failed, *w.Missed})
	require.Len(t, r.requestsTo(base), 4, "it is still tried hourly")

	walled.Store(false)
	r.runUntil(5 * time.Hour)
	require.Equal(t, entity.Passing, r.windows(id)[id].Health)
	require.Equal(t, []change{{0, fact.Hourly, "payers-100"}, {0, fact.Never, "no-verdict:bot-wall"}, {0, fact.Hourly, "payers-100"}}, r.changes(id))
}

func TestARecipientThatDiffersOnEveryRequestIsOneFact(t *testing.T) {
	r := newRig(t, 1)
	var requests atomic.Int32
	id := r.list(100, r.host(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusPaymentRequired)
		_, _ = fmt.Fprintf(w, `{"accepts":[{"scheme":"exact","network":"base","asset":"0x01","amount":"1","payTo":"0xa%039d"}]}`, requests.Add(1))
	})+"/")[0]
	r.runUntil(2 * time.Hour)
	r.restart()
	r.runUntil(4 * time.Hour)
	terms, err := r.env.Store.Facts.TermsHistory(t.Context(), []fact.ID{id}, r.clock.Now(), 10)
	require.NoError(t, err)
	require.Len(t, r.probes(id), 4)
	require.Len(t, terms[id], 1)
	require.True(t, terms[id][0].Offers[0].PayToVaries)
}

func TestAnImportedServerIsCheckedByHandshakeAndAgainWhenItMoves(t *testing.T) {
	r := newRig(t, 1)
	const id fact.ID = "mcp:com.example/notes"
	listAt := func(url string) {
		storetest.Insert(t, r.env.Store, facts.Listings, fact.Listing{Entity: id, At: r.clock.Now(), Source: fact.SourceImport, URL: url})
		r.reload()
	}
	lastConnection := func() fact.ConnectionCheck {
		checks, err := r.env.Store.Facts.LastConnectionChecks(t.Context(), []fact.ID{id}, r.clock.Now())
		require.NoError(t, err)
		return checks[0]
	}
	storetest.Insert(t, r.env.Store, facts.Probes, fact.Probe{Entity: id, At: start.Add(-time.Hour), Passed: true, Method: "mcp-reach/1"})
	listAt(r.host(simservices.MCPServer("look").ServeHTTP) + "/mcp")
	r.runUntil(step)
	require.Equal(t, "mcp/2", r.probes(id)[0].Method)
	require.Equal(t, []string{"look"}, lastConnection().Tools)

	listAt(r.host(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }) + "/mcp")
	r.runUntil(time.Hour)
	require.Equal(t, fact.ConnectionFailed, lastConnection().Outcome)
	w := r.windows(id)[id]
	require.Equal(t, entity.Failing, w.Health)
	require.Equal(t, [2]uint32{2, 1}, [2]uint32{w.Passed, w.Failed}, "the check by the earlier method still counts")
}

func TestAnImportedScheduleStaysInForce(t *testing.T) {
	r := newRig(t, 1)
	ids := r.list(0, routes(r.host(paywall), 22)...)
	impose := func(interval fact.Interval, rule string, ids ...fact.ID) {
		for _, id := range ids {
			storetest.Insert(t, r.env.Store, facts.Schedules, fact.Schedule{Entity: id, At: r.clock.Now(), Interval: interval, Rule: rule})
		}
		r.reload()
	}
	r.runUntil(step)
	impose(fact.Never, "", ids[21])
	impose(fact.Hourly, "ours", ids[:21]...)
	r.runUntil(time.Hour)
	r.restart()
	r.runUntil(3 * time.Hour)
	require.Equal(t, []change{{0, fact.Daily, "under-3-probes"}, {0, fact.Hourly, "ours"}}, r.changes(ids[0]))
	require.Equal(t, change{0, fact.Never, ""}, r.changes(ids[21])[1])
	require.Empty(t, r.probes(ids[21]))
	require.Equal(t, change{0, fact.Daily, "host-capacity"}, r.changes(ids[20])[2])
	r.requirePoliteness()

	impose(fact.Weekly, "default", ids[:5]...) // which hands them back to the rules
	r.restart()
	r.runUntil(4 * time.Hour)
	require.Equal(t, change{0, fact.Hourly, "ours"}, r.changes(ids[20])[3], "there is room for it again")
}

func TestAChangeOfToolsIsFoundAcrossARestart(t *testing.T) {
	r := newRig(t, 1)
	const id fact.ID = "mcp:com.example/notes"
	var swapped atomic.Bool
	servers := map[bool]http.Handler{false: simservices.MCPServer("look"), true: simservices.MCPServer("wipe")}
	url := r.host(func(w http.ResponseWriter, request *http.Request) { servers[swapped.Load()].ServeHTTP(w, request) })
	storetest.Insert(t, r.env.Store, facts.Listings, fact.Listing{Entity: id, At: r.clock.Now(), Source: fact.SourceImport, URL: url + "/mcp"})
	storetest.Insert(t, r.env.Store, facts.Schedules, fact.Schedule{Entity: id, At: r.clock.Now(), Interval: fact.Hourly, Rule: "ours"})
	r.reload()
	r.runUntil(time.Hour)
	r.restart()
	swapped.Store(true)
	r.runUntil(3 * time.Hour)
	changes, err := r.env.Store.Facts.ToolChanges(t.Context(), []fact.ID{id}, r.clock.Now(), 10)
	require.NoError(t, err)
	require.Equal(t, "look: removed; wipe: added", tool.Describe(changes[id]))
}
