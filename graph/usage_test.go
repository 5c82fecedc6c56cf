package graph_test

import (
	"testing"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

func TestUsageOverTimeAndServiceMovers(t *testing.T) {
	t.Parallel()
	const a, b, c fact.ID = "x402:https://a.one.test/", "x402:https://b.one.test/", "x402:https://two.test/"
	day := func(n int) time.Time { return time.Date(2026, 3, n, 6, 0, 0, 0, time.UTC) }
	api := apitest.New(t, day(20))
	counted := func(id fact.ID, list fact.Source, n int, payers uint32) fact.Presence {
		return fact.Presence{Entity: id, At: day(n), Source: list, Payers: &payers, Calls: new(10 * payers)}
	}
	const first, second = fact.SourceX402Coinbase, fact.SourceX402Thirdweb
	dropped := fact.Presence{Entity: a, At: day(19), Source: first, LastSeenAt: new(day(18))}
	storetest.Insert(t, api.Store, facts.Presences, counted(a, first, 1, 4), counted(a, first, 2, 5), counted(a, second, 17, 100), counted(a, first, 18, 8), dropped,
		fact.Presence{Entity: b, At: day(17), Source: first, Payers: new(uint32(1))}, counted(c, first, 1, 50), counted(c, first, 21, 60))
	priced := func(id fact.ID, n int, amount string) fact.Listing {
		offers := []fact.Offer{{Scheme: "exact", Network: "eip155:8453", Asset: usdcOnBase, Amount: amount, PayTo: seller}}
		return fact.Listing{Entity: id, At: day(n), Source: first, Details: fact.ListingDetails{Paid: &fact.PaidDetails{Offers: offers}}}
	}
	storetest.Insert(t, api.Store, facts.Listings, priced(a, 1, "10000000"), priced(a, 15, "10100000"), priced(b, 16, "5"), priced(c, 1, "1000"), priced(c, 14, "4000"))
	var probes []fact.Probe
	// A day each, from the 7th to the 20th. The first seven are the week before.
	for id, verdicts := range map[fact.ID]string{a: "+++++++" + "+-+-+--", b: "     --" + "+++++++", c: "+++++--" + "+++++++"} {
		for i, verdict := range verdicts {
			if verdict != ' ' {
				probes = append(probes, fact.Probe{Entity: id, At: day(7 + i), Passed: verdict == '+', LatencyMs: new(uint32(100 * (1 + i/7) * len(id)))})
			}
		}
	}
	apitest.Add(t, api, facts.Probes, probes...)

	// The first list's count stands while it has the service, and then the second's.
	api.Expect(t, `{entity(id: "x402:https://a.one.test/") {usageSeries(from: "2026-03-17") {payers} service {usage {payers}}}}`,
		`{"entity": {"usageSeries": [{"payers": 5}, {"payers": 8}, {"payers": 100}, {"payers": 100}], "service": {"usage": {"payers": 100}}}}`)
	api.Expect(t, `{usageSeries(filter: {providers: ["one.test"]}, from: "2026-03-16", to: "2026-03-18") {services payers calls}}`,
		`{"usageSeries": [{"services": 1, "payers": 5, "calls": 50}, {"services": 2, "payers": 6, "calls": 50}, {"services": 2, "payers": 6, "calls": 50}]}`)
	api.Expect(t, `{usageSeries(step: MONTH, from: "2026-02-10") {start services payers}}`,
		`{"usageSeries": [{"start": "2026-02-01T00:00:00Z", "services": 0, "payers": null}, {"start": "2026-03-01T00:00:00Z", "services": 3, "payers": 151}]}`)

	const moverA, moverC = `{"entity": {"id": "x402:https://a.one.test/"}, `, `{"entity": {"id": "x402:https://two.test/"}, `
	for arguments, want := range map[string]string{
		`measure: PASS_RATE`:                       moverA + `"change": -0.5714285714286}, ` + moverC + `"change": 0.2857142857143}`,
		`direction: UP, minChecks: 2, first: 1`:    `{"entity": {"id": "x402:https://b.one.test/"}, "change": 1}`,
		`measure: LATENCY_P95, first: 1`:           moverA + `"change": 2400}`,
		`measure: PRICE`:                           moverA + `"change": 0.1}, ` + moverC + `"change": 0.003}`,
		`measure: PRICE, relative: true, first: 1`: moverC + `"change": 0.003}`,
		`measure: PRICE, to: "2026-03-15"`:         moverC + `"change": 0.003}`,
		`measure: PAYERS, from: "2026-03-02"`:      moverA + `"change": 96}`,
	} {
		api.Expect(t, `{serviceMovers(`+arguments+`) {entity {id} change}}`, `{"serviceMovers": [`+want+`]}`)
	}
}
