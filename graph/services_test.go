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

// paidWorld has two routes of one provider, a cheaper one that is only listed, and a template.
func paidWorld(t *testing.T) *apitest.API {
	t.Helper()
	const a, b, listed, template = "x402:https://a.one.test/", "x402:https://b.one.test/", "x402:https://two.test/", "x402:https://three.test/:id"
	hour := func(h int) time.Time { return time.Date(2026, 3, 2, h, 0, 0, 0, time.UTC) }
	usdc := func(amount string) []fact.Offer {
		return []fact.Offer{{Scheme: "exact", Network: "eip155:8453", Asset: "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", Amount: amount, PayTo: "0x01"}}
	}
	api := apitest.New(t, hour(10))
	var listings []fact.Listing
	for id, offers := range map[fact.ID][]fact.Offer{a: usdc("5"), listed: usdc("1000"), template: nil} {
		listing := fact.Listing{Entity: id, At: hour(0), Source: fact.SourceX402Coinbase, SearchText: "hidden words"}
		listing.Details.Paid = &fact.PaidDetails{Offers: offers}
		listings = append(listings, listing)
	}
	var probes []fact.Probe
	for id, verdicts := range map[fact.ID]string{a: "+--+-++-", b: "+--++++"} {
		for h, verdict := range verdicts {
			probe := fact.Probe{Entity: id, At: hour(h), Reason: "timeout"}
			if verdict == '+' {
				probe.Passed, probe.Reason, probe.Protocols = true, "ok", fact.ProtocolX402|fact.ProtocolMPP
			}
			probes = append(probes, probe)
		}
	}
	storetest.Insert(t, api.Store, facts.Listings, listings...)
	storetest.Insert(t, api.Store, facts.Probes, probes...)
	storetest.Insert(t, api.Store, facts.Presences, fact.Presence{Entity: a, At: hour(0), Source: fact.SourceX402Coinbase, Payers: new(uint32(120))})
	storetest.Insert(t, api.Store, facts.Schedules, fact.Schedule{Entity: a, At: hour(0), Interval: fact.Hourly, Rule: "payers-100"})
	apitest.Add(t, api, facts.Terms, fact.Terms{Entity: a, At: hour(0), Version: 2, Offers: usdc("10000")},
		fact.Terms{Entity: a, At: hour(3), Version: 2, Offers: usdc("20000"), Changes: []fact.TermsChange{fact.PriceChanged}})
	return api
}

func TestServices(t *testing.T) {
	api := paidWorld(t)
	const a = `entity(id:"x402:https://a.one.test/"`
	t.Run("price and terms", func(t *testing.T) {
		api.Expect(t, `{`+a+`){price{amount unit usd source checkedAt} service{termsChanges90d termsTrackedSince protocols termsHistory{changes price{amount}}
			usage{payers calls} listed listings{source present offers{usd mainnet}} schedule{interval rule{code}} scheduleHistory{at}}}}`,
			`{"entity":{"price":{"amount":"0.02","unit":"USDC","usd":0.02,"source":"PROBE","checkedAt":"2026-03-02T06:00:00Z"},
			"service":{"termsChanges90d":1,"termsTrackedSince":"2026-03-02T00:00:00Z","protocols":["X402","MPP"],
			"termsHistory":[{"changes":["PRICE"],"price":{"amount":"0.02"}},{"changes":[],"price":{"amount":"0.01"}}],"usage":{"payers":120,"calls":null},"listed":true,
			"listings":[{"source":"x402-coinbase","present":true,"offers":[{"usd":0.000005,"mainnet":true}]}],
			"schedule":{"interval":"HOURLY","rule":{"code":"payers-100"}},"scheduleHistory":[{"at":"2026-03-02T00:00:00Z"}]}}}`)
		api.Expect(t, `{`+a+`,asOf:"2026-03-02T02:00:00Z"){price{amount} service{termsChanges90d}}}`, `{"entity":{"price":{"amount":"0.01"},"service":{"termsChanges90d":0}}}`)
	})
	t.Run("probes and outages", func(t *testing.T) {
		api.Expect(t, `{`+a+`){service{probes(first:1,before:"2026-03-02T07:00:00Z"){at status reason{code}} outages{start end failedChecks providerWide}}}}`,
			`{"entity":{"service":{"probes":[{"at":"2026-03-02T06:00:00Z","status":null,"reason":{"code":"ok"}}],"outages":[
			{"start":"2026-03-02T07:00:00Z","end":null,"failedChecks":1,"providerWide":null},
			{"start":"2026-03-02T04:00:00Z","end":"2026-03-02T05:00:00Z","failedChecks":1,"providerWide":false},
			{"start":"2026-03-02T01:00:00Z","end":"2026-03-02T03:00:00Z","failedChecks":2,"providerWide":true}]}}}`)
	})
	t.Run("filters and order", func(t *testing.T) {
		for filter, want := range map[string]string{
			`networks:["Base"]`: "2", `protocols:[MPP]`: "2", `priceUsd:{max:0.001}`: "1", `providers:["ONE.test"]`: "2", `passRate:{min:0.6}`: "1",
			`payers:{min:0}`: "1", `termsChanges90d:{max:0}`: "0", `template:true`: "1", `intervals:[HOURLY]`: "1", `search:"hidden"`: "3",
		} {
			api.Expect(t, `{entities(filter:{`+filter+`}){totalCount}}`, `{"entities":{"totalCount":`+want+`}}`)
		}
		api.Expect(t, `{entities(orderBy:PRICE){nodes{description price{source} service{notChecked{code}}}}}`, `{"entities":{"nodes":[
			{"description":null,"price":{"source":"REGISTRY"},"service":{"notChecked":null}},{"description":null,"price":{"source":"PROBE"},"service":{"notChecked":null}},
			{"description":null,"price":null,"service":{"notChecked":null}},{"description":null,"price":null,"service":{"notChecked":{"code":"url-template"}}}]}}`)
	})
	t.Run("status and stats", func(t *testing.T) {
		require.NoError(t, api.Store.Journal.LogRun(t.Context(), fact.SourceRun{Source: "x402-payai", StartedAt: fact.Earliest, Outcome: fact.RunFailed, Problem: "no reply"}))
		api.Expect(t, `{status{scheduled expectedChecks missedChecks backlog sources{name outcome problem completeAsOf}} stats{services passed24h failed24h}}`,
			`{"status":{"scheduled":1,"expectedChecks":10,"missedChecks":2,"backlog":1,"sources":[{"name":"x402-payai","outcome":"FAILED","problem":"no reply","completeAsOf":null}]},
			"stats":[{"services":0,"passed24h":0,"failed24h":0},{"services":4,"passed24h":9,"failed24h":6},{"services":0,"passed24h":0,"failed24h":0}]}`)
	})
	t.Run("opt-out", func(t *testing.T) {
		require.Contains(t, api.Refusal(t, `mutation{optOut(host:"no host"){host}}`, nil), "BAD_USER_INPUT: give a host name")
		api.Expect(t, `mutation{optOut(host:"https://A.one.test/x",reason:"ours"){host}}`, `{"optOut":{"host":"a.one.test"}}`)
		const shown = `{optOuts{host reason} ` + a + `){service{notChecked{code}}}}`
		api.Expect(t, shown, `{"optOuts":[{"host":"a.one.test","reason":"ours"}],"entity":{"service":{"notChecked":{"code":"opted-out"}}}}`)
		api.Expect(t, `mutation{a:reverseOptOut(host:"a.one.test") b:reverseOptOut(host:"a.one.test")}`, `{"a":true,"b":false}`)
		api.Expect(t, shown, `{"optOuts":[],"entity":{"service":{"notChecked":null}}}`)
	})
}
