package graph_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

const shopID = "x402:https://shop.example/"

// june is a moment in June 2026, whose 15th is a Monday.
func june(day, hour int) time.Time { return time.Date(2026, time.June, day, hour, 0, 0, 0, time.UTC) }

func TestOurOwnStopIsMissedChecksNotFailures(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 19))
	var probes []fact.Probe
	for hour := range 19 {
		probes = append(probes, fact.Probe{Entity: shopID, At: june(16, hour).Add(time.Minute), Passed: true})
	}
	storetest.Insert(t, api.Store, facts.Schedules, fact.Schedule{Entity: shopID, At: june(16, 0), Interval: fact.Hourly})
	apitest.Add(t, api, facts.Probes, probes...)
	const query = `{entity(id: "x402:HTTPS://Shop.example:443") {score {value} availability {passed failed expected missed health limitedEvidence windowStart latencyP50Ms}}}`
	api.Expect(t, query, `{"entity": {"score": null, "availability": {"passed": 19, "failed": 0, "expected": 19, "missed": 0, "health": "PASSING",
		"limitedEvidence": true, "windowStart": "2026-06-16T00:00:00Z", "latencyP50Ms": null}}}`)

	api.FakeClock.Advance(5 * time.Hour)
	api.Refresh(t)
	api.Expect(t, query, `{"entity": {"score": null, "availability": {"passed": 19, "failed": 0, "expected": 24, "missed": 5, "health": "STALE",
		"limitedEvidence": true, "windowStart": "2026-06-16T00:00:00Z", "latencyP50Ms": null}}}`)
}

func TestHealthFollowsAProbesDateNotItsArrival(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 13))
	for i, hour := range []int{12, 11, 12} {
		apitest.Add(t, api, facts.Probes, fact.Probe{Entity: shopID, At: june(16, hour), Passed: i == 0})
	}
	api.Expect(t, `{entity(id: "`+shopID+`") {availability {passed failed health lastCheckedAt missed}}}`,
		`{"entity": {"availability": {"passed": 1, "failed": 1, "health": "PASSING", "lastCheckedAt": "2026-06-16T12:00:00Z", "missed": null}}}`)
}

func TestACorrectionChangesThePastToo(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 13))
	wrong := fact.Probe{Entity: shopID, At: june(10, 12)}
	apitest.Add(t, api, facts.Probes, wrong, fact.Probe{Entity: shopID, At: june(10, 11), Passed: true})
	const query = `{entity(id: "` + shopID + `", asOf: "2026-06-10T15:00:00+02:00") {asOf corrected corrections {fact factAt retracted reason} availability {failed health}}}`
	api.Expect(t, query, `{"entity": {"asOf": "2026-06-10T13:00:00Z", "corrected": false, "corrections": [], "availability": {"failed": 1, "health": "FAILING"}}}`)

	_, err := facts.Probes.Correct(t.Context(), api.Store.DB, []fact.Probe{wrong}, fact.Amendment{Retract: true, Reason: "our network was down"})
	require.NoError(t, err)
	api.Refresh(t)
	api.Expect(t, query, `{"entity": {"asOf": "2026-06-10T13:00:00Z", "corrected": true, "availability": {"failed": 0, "health": "PASSING"},
		"corrections": [{"fact": "probe", "factAt": "2026-06-10T12:00:00Z", "retracted": true, "reason": "our network was down"}]}}`)
}

func TestProbeSeriesShowGapsAsNull(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, june(16, 13))
	apitest.Add(t, api, facts.Probes,
		fact.Probe{Entity: shopID, At: june(14, 0), Passed: true, LatencyMs: new(uint32(10))},
		fact.Probe{Entity: shopID, At: june(15, 0).Add(-time.Millisecond), LatencyMs: new(uint32(30))},
		fact.Probe{Entity: shopID, At: june(16, 1)},
		fact.Probe{Entity: shopID, At: june(16, 14)},
		fact.Probe{Entity: shopID + "b", At: june(15, 1), Passed: true},
		fact.Probe{Entity: "mcp:example.other/a", At: june(15, 1), Passed: true})

	api.Expect(t, `{entity(id: "`+shopID+`") {scoreSeries {value} probeSeries(from: "2026-06-14T09:00:00Z") {start passed failed passRate latencyP95Ms}}}`,
		`{"entity": {"scoreSeries": null, "probeSeries": [
			{"start": "2026-06-14T00:00:00Z", "passed": 1, "failed": 1, "passRate": 0.5, "latencyP95Ms": 30},
			{"start": "2026-06-15T00:00:00Z", "passed": null, "failed": null, "passRate": null, "latencyP95Ms": null},
			{"start": "2026-06-16T00:00:00Z", "passed": 0, "failed": 1, "passRate": 0, "latencyP95Ms": null}]}}`)
	api.Expect(t, `{checkSeries(groupBy: PROVIDER, step: WEEK, from: "2026-06-14T00:00:00Z") {group services points {start services passed failed}}}`,
		`{"checkSeries": [
			{"group": "shop.example", "services": 2, "points": [
				{"start": "2026-06-08T00:00:00Z", "services": 1, "passed": 1, "failed": 1}, {"start": "2026-06-15T00:00:00Z", "services": 2, "passed": 1, "failed": 1}]},
			{"group": "example.other", "services": 1, "points": [
				{"start": "2026-06-08T00:00:00Z", "services": null, "passed": null, "failed": null}, {"start": "2026-06-15T00:00:00Z", "services": 1, "passed": 1, "failed": 0}]}]}`)
}
