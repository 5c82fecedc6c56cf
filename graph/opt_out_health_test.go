package graph_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/publish/feed"
)

func TestAnOptedOutServiceIsNeverShownAsPassing(t *testing.T) {
	h := newListedHost(t)
	const other = "x402:https://other.example.com/"
	h.list(other)
	writer := &feed.Writer{Market: market.Market{Deriver: h.Deriver, Clock: h.Clock}, Snapshots: h.Snapshots}
	step := func() string {
		h.FakeClock.Advance(time.Minute)
		h.Refresh(t)
		require.NoError(t, writer.Advance(t.Context()))
		return h.Clock.Now().Add(-time.Second).Format(time.RFC3339)
	}
	passingAt := func(moment string, want int) {
		t.Helper()
		h.Expect(t, `{entities(filter:{health:[PASSING]},asOf:"`+moment+`"){totalCount}}`, fmt.Sprintf(`{"entities":{"totalCount":%d}}`, want))
	}
	now := `{entity(id:"` + string(h.service) + `"){availability{health} service{notChecked{code}}} alternatives(id:"` + other + `"){entity{id}}}`
	passing := `{"entity":{"availability":{"health":"PASSING"},"service":{"notChecked":null}},"alternatives":[{"entity":{"id":"` + string(h.service) + `"}}]}`
	before := step()
	h.Expect(t, now, passing)

	h.Expect(t, optOutOf(h.name, ""), `{"optOut":{"reason":null}}`)
	during := step()
	h.Expect(t, now, `{"entity":{"availability":{"health":"STALE"},"service":{"notChecked":{"code":"opted-out"}}},"alternatives":[]}`)
	h.Expect(t, `mutation{reverseOptOut(host:"`+h.name+`")}`, `{"reverseOptOut":true}`)
	after := step()
	h.Expect(t, now, passing)
	passingAt(before, 2)
	passingAt(during, 1)
	passingAt(after, 2)
	h.Expect(t, `{changes(types:[OPTED_OUT,OPT_OUT_ENDED]){nodes{type}}}`, `{"changes":{"nodes":[{"type":"OPTED_OUT"},{"type":"OPT_OUT_ENDED"}]}}`)

	// One that was stored without schedules, and a service that is listed after it.
	require.NoError(t, h.Store.Accounts.RecordOptOut(t.Context(), fact.OptOut{Host: h.name, At: h.Clock.Now()}))
	stored := step()
	h.list(h.service + "/new")
	require.NoError(t, h.optOuts.AlignSchedules(t.Context()))
	passingAt(step(), 1)
	passingAt(stored, 1)
}
