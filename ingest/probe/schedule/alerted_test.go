package schedule

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

func TestAnAlertsServiceIsCheckedHourlyAndAMonitorIsLeftAlone(t *testing.T) {
	r := newRig(t, 1)
	var down atomic.Bool
	url := r.host(func(w http.ResponseWriter, request *http.Request) {
		if !down.Load() {
			paywall(w, request)
		}
	})
	ownURL := r.host(func(http.ResponseWriter, *http.Request) { t.Error("the scheduler checked a monitor") })
	id, own := fact.ID("x402:"+url+"/"), fact.ID("x402:"+ownURL+"/")
	r.env.Config.Alerts = []config.Alert{{Entities: []fact.ID{id, own}}}
	storetest.Insert(t, r.env.Store, facts.Listings,
		fact.Listing{Entity: id, At: start, Source: fact.SourceImport}, fact.Listing{Entity: own, At: start, Source: fact.SourceImport},
		fact.Listing{Entity: own, At: start, Source: fact.SourceMonitor, Status: fact.Active, Details: fact.ListingDetails{Monitor: &fact.MonitorDetails{URL: ownURL}}})
	r.reload()
	r.runUntil(55 * time.Minute)
	down.Store(true)
	r.runUntil(2*time.Hour - step)
	checks := r.requests[url]
	require.Len(t, checks, 3, "one in each hour, and one to confirm the failure")
	require.WithinRange(t, checks[2], checks[1].Add(confirmAfter), checks[1].Add(confirmAfter+step))
	require.Empty(t, r.changes(own))
}
