package schedule

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
	"assay/internal/sim/simservices"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

func routes(base string, n int) []string {
	urls := make([]string, n)
	for i := range urls {
		urls[i] = fmt.Sprintf("%s/%03d", base, i)
	}
	return urls
}

// Two workers run for 20 days and stop. After 29 hours, one goes on alone.
func TestThirtyFiveDays(t *testing.T) {
	r := newRig(t, 2)
	shared := r.host(paywall)
	busy, used, quiet := r.list(100, shared+"/busy")[0], r.list(5, shared+"/used")[0], r.list(4, shared+"/quiet")[0]
	dropped, fading := r.list(50, shared+"/dropped")[0], r.list(500, r.host(paywall)+"/")[0]
	dead := r.list(10, r.host(http.NotFound)+"/")[0]
	template := r.list(100, shared+"/users/:id")[0]
	reviewed := fact.Listing{Entity: "service:ours", At: start, Source: fact.SourceReviewed}
	reviewed.Details.Operations = []fact.Operation{{URL: r.host(paywall), Method: http.MethodHead, Healthy: []int{402}}}
	storetest.Insert(r, r.env.Store, facts.Listings, reviewed)

	r.runUntil(10 * day)
	r.list(20, fading.Name())
	storetest.Insert(r, r.env.Store, facts.Presences, fact.Presence{
		Entity: dropped, At: r.clock.Now(), Source: fact.SourceX402Coinbase, LastSeenAt: new(start.Add(9 * day)),
	})
	r.reload()
	r.runUntil(20 * day)
	all := []fact.ID{busy, used, quiet, dropped, fading, dead, template, reviewed.Entity}
	for id, window := range r.windows(all...) {
		require.Zero(r, *window.Missed, id)
	}

	r.stopAll()
	r.clock.Advance(29 * time.Hour)
	r.addWorker()
	r.runUntil(35 * day)

	missed := map[fact.ID]uint32{busy: 29, reviewed.Entity: 29, used: 1, fading: 1}
	windows := r.windows(all...)
	for _, id := range all {
		require.Equal(r, missed[id], *windows[id].Missed, id)
	}
	require.EqualValues(r, 720, *windows[busy].Expected)
	require.Len(r, r.probes(busy), 35*24-29, "one check a slot, and no more")
	require.Empty(r, r.probes(template))
	for id, want := range map[fact.ID][]change{
		busy:            {{0, fact.Hourly, "payers-100"}},
		used:            {{0, fact.Daily, "payers-5"}},
		quiet:           {{0, fact.Daily, "under-3-probes"}, {2, fact.Weekly, "default"}},
		dropped:         {{0, fact.Daily, "payers-5"}, {10, fact.Weekly, "default"}, {19, fact.Monthly, "unlisted-7d"}},
		fading:          {{0, fact.Hourly, "payers-100"}, {10, fact.Daily, "payers-5"}},
		dead:            {{0, fact.Daily, "payers-5"}, {14, fact.Monthly, "no-pass-14d"}},
		template:        {{0, fact.Never, "url-template"}},
		reviewed.Entity: {{0, fact.Hourly, "reviewed"}},
	} {
		require.Equal(r, want, r.changes(id), id)
	}
	r.requirePoliteness()
}

func TestACrowdedHostSlowsItsLeastUsedAndMissesNothing(t *testing.T) {
	r := newRig(t, 2)
	base := r.host(paywall)
	most, less, least := r.list(900, routes(base+"/a", 15)...), r.list(100, routes(base+"/b", 10)...), r.list(5, routes(base+"/c", 60)...)
	r.runUntil(3 * day)
	windows, rules := r.windows(slices.Concat(most, less, least)...), map[string]int{}
	for id, window := range windows {
		rules[string(window.Interval)+" "+window.Rule]++
		require.Zero(t, *window.Missed, id)
	}
	require.Equal(t, map[string]int{
		"hourly payers-100": 19, "daily host-capacity": 6, "daily payers-5": 16, "weekly host-capacity": 4, "monthly host-capacity": 40,
	}, rules)
	require.Equal(t, fact.Hourly, windows[most[14]].Interval)
	r.requirePoliteness()
}

func TestWorkersShareHostsAndTakeOverFromADeadOne(t *testing.T) {
	r := newRig(t, 3)
	var urls []string
	for range 30 {
		urls = append(urls, r.host(paywall)+"/")
	}
	ids := r.list(100, urls...)
	r.runUntil(2 * time.Hour)
	for _, w := range r.workers {
		require.NotZero(t, w.share.held)
	}
	r.workers = r.workers[:1] // the others release nothing
	r.runUntil(4 * time.Hour)
	require.Equal(t, ^shards(0), r.workers[0].share.held)
	minutes := map[int]bool{}
	for id, window := range r.windows(ids...) {
		require.Equal(t, [2]uint32{4, 0}, [2]uint32{window.Passed, *window.Missed}, id)
		minutes[window.LastCheckedAt.Minute()/10] = true
	}
	require.GreaterOrEqual(t, len(minutes), 4, "the checks are spread over the hour")
}

func TestAFlipIsRecheckedAndTermsAreTracked(t *testing.T) {
	r := newRig(t, 1)
	var amount atomic.Pointer[string]
	amount.Store(new("10000"))
	id := r.list(0, r.host(func(w http.ResponseWriter, _ *http.Request) {
		if amount.Load() == nil {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		simservices.Challenge(w, *amount.Load())
	})+"/")[0]
	r.runUntil(day)
	amount.Store(new("20000"))
	r.runUntil(7 * day)
	amount.Store(nil)
	r.runUntil(14 * day)

	probes := r.probes(id)
	require.Len(t, probes, 5, "three daily, one weekly and one recheck")
	require.Less(t, probes[0].At.Sub(probes[1].At), day)
	terms, err := r.env.Store.Facts.TermsHistory(t.Context(), []fact.ID{id}, r.clock.Now(), 10)
	require.NoError(t, err)
	require.Len(t, terms[id], 2)
	require.Equal(t, []fact.TermsChange{fact.PriceChanged}, terms[id][0].Changes)
}

func TestRetryAfterHoldsTheWholeHostOnEveryWorker(t *testing.T) {
	r := newRig(t, 1)
	base := r.host(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7200")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	ids := r.list(100, routes(base, 3)...)
	r.runUntil(time.Hour)
	r.stopAll()
	r.addWorker()
	r.runUntil(3 * time.Hour)
	require.Len(t, r.requestsTo(base), 2)
	require.GreaterOrEqual(t, r.requestsTo(base)[1].Sub(start), 2*time.Hour)
	require.Equal(t, "throttled", r.probes(ids[0])[0].Reason)
}

func TestAnOptOutActsAtOnceAndOutlastsRedis(t *testing.T) {
	r := newRig(t, 1)
	base := r.host(paywall)
	id := r.list(100, base+"/")[0]
	r.runUntil(time.Hour)
	_, err := r.env.Gate().Record(t.Context(), base, "", false)
	require.NoError(t, err)
	r.runUntil(3 * time.Hour) // with no reload
	require.NoError(t, r.env.Redis.FlushDB(t.Context()).Err())
	require.ErrorIs(t, r.env.Gate().Admit(t.Context(), outbound.Host(base)), outbound.OptedOut)
	r.runUntil(5 * time.Hour)
	require.Len(t, r.requestsTo(base), 1)

	_, err = r.env.Gate().Record(t.Context(), base, "", true)
	require.NoError(t, err)
	r.reload()
	r.runUntil(6 * time.Hour)
	require.Len(t, r.requestsTo(base), 2)
	require.Equal(t, []change{{0, fact.Hourly, "payers-100"}, {0, fact.Never, "opted-out"}, {0, fact.Hourly, "payers-100"}}, r.changes(id))
	require.Zero(t, *r.windows(id)[id].Missed)
}

func TestARetractedListingEndsItsSchedule(t *testing.T) {
	r := newRig(t, 1)
	id := r.list(100, r.host(paywall)+"/")[0]
	r.runUntil(time.Hour)
	listing := fact.Listing{Entity: id, At: start, Source: fact.SourceX402Coinbase}
	_, err := facts.Listings.Correct(t.Context(), r.env.Store.DB, []fact.Listing{listing}, fact.Amendment{Retract: true, Reason: "a mistake"})
	require.NoError(t, err)
	r.reload()
	r.runUntil(3 * time.Hour)
	require.Len(t, r.probes(id), 1)
	require.Equal(t, []change{{0, fact.Hourly, "payers-100"}, {0, fact.Never, "withdrawn"}}, r.changes(id))
}

func TestAnEmptiedRedisLetsNoThirdCheckThrough(t *testing.T) {
	r := newRig(t, 1)
	base := r.host(paywall)
	r.list(100, routes(base, 6)...)
	r.runUntil(step)
	r.stopAll() // so that no worker remembers the turns either
	require.NoError(t, r.env.Redis.FlushDB(t.Context()).Err())
	r.addWorker()
	r.runUntil(time.Hour)
	require.Len(t, r.requestsTo(base), 6)
	r.requirePoliteness()
}

func TestSlowHostsLeaveRoomForTheRest(t *testing.T) {
	r := newRig(t, 0)
	r.env.Config.Probes.Concurrency = 4
	r.addWorker()
	release := make(chan struct{})
	var quickURLs []string
	for range 6 {
		slow := r.list(100, r.host(func(http.ResponseWriter, *http.Request) { <-release })+"/")[0]
		storetest.Insert(t, r.env.Store, facts.Probes, fact.Probe{Entity: slow, At: start.Add(-day), Reason: "timeout"})
		quickURLs = append(quickURLs, r.host(paywall)+"/")
	}
	r.list(5, quickURLs...) // daily, and so less urgent
	r.clock.Advance(55 * time.Minute)
	w := r.workers[0]
	require.NoError(t, w.tick(t.Context()))
	for range quickURLs {
		o := <-w.done
		require.True(t, o.result.Passed)
		require.NoError(t, w.finish(o))
		w.dispatch(t.Context())
	}
	require.Equal(t, 2, w.running)
	close(release)
	r.stopAll()
}
