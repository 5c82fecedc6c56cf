package graph_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

var lookedUpAt = time.Date(2026, time.March, 18, 12, 0, 0, 0, time.UTC)

func TestVerify(t *testing.T) {
	var dialled atomic.Bool
	own := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { dialled.Store(true) }))
	defer own.Close()
	api, ago := apitest.New(t, lookedUpAt), func(hours time.Duration) time.Time { return lookedUpAt.Add(-hours * time.Hour) }
	const paid, usdc = "https://paid.example/Search", "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913"
	onBase := fact.Offer{Scheme: "exact", Network: "eip155:8453", Asset: usdc, Amount: "10000", PayTo: "0xaa"}
	onPolygon := fact.Offer{Scheme: "exact", Network: "eip155:137", Asset: "0x01", Amount: "20000", PayTo: "0xbb"}
	listed := fact.Listing{Entity: "x402:https://listed.example/", At: ago(5), Source: fact.SourceX402PayAI}
	listed.Details.Paid = &fact.PaidDetails{Offers: []fact.Offer{onBase}}
	storetest.Insert(t, api.Store, facts.Listings, listed)
	storetest.Insert(t, api.Store, facts.Terms, fact.Terms{Entity: "x402:" + paid, At: ago(50), Offers: []fact.Offer{onBase}},
		fact.Terms{Entity: "x402:" + paid, At: ago(30), Offers: []fact.Offer{onPolygon, onBase}, Changes: []fact.TermsChange{fact.NetworkAdded}})
	apitest.Add(t, api, facts.Probes, fact.Probe{Entity: "x402:" + paid, At: ago(1), Passed: true, Protocols: fact.ProtocolX402},
		fact.Probe{Entity: fact.ID("x402:" + own.URL + "/"), At: ago(1)}, fact.Probe{Entity: "x402:https://stale.example/", At: ago(100), Passed: true})

	for _, c := range []struct{ url, arguments, problems string }{
		{paid, ``, ``},
		{"HTTPS://Paid.example:443/Search?q=1#top", `offer: {network: "Base", amount: "010000", payTo: " 0xAA "}, maxAge: 3600`, ``},
		{paid, `maxAge: 3599`, `TOO_OLD`},
		{own.URL, `offer: {amount: "1"}`, `FAILING TERMS_UNKNOWN`},
		{own.URL + "/other", ``, `UNKNOWN`},
		{"https://stale.example", ``, `TOO_OLD`},
		{"https://listed.example", `offer: {amount: "10000"}`, `UNCHECKED TERMS_UNCONFIRMED`},
	} {
		var reply struct {
			Verify struct {
				Verdict  string
				Problems []string
			}
		}
		api.Query(t, fmt.Sprintf(`{verify(url: %q, %s) {verdict problems}}`, c.url, c.arguments), nil, &reply)
		require.Equal(t, strings.Fields(c.problems), reply.Verify.Problems, c)
		require.Equal(t, strings.Fields(c.problems + " OK")[0], reply.Verify.Verdict, c)
	}
	require.False(t, dialled.Load())
	api.Expect(t, `{verify(url: "`+paid+`", offer: {network: "base", amount: "1"}) {
		ageSeconds networkMatches priceMatches recipientMatches termsSource termsSeenAt termsChangedAt lastChanges}}`,
		`{"verify": {"ageSeconds": 3600, "networkMatches": true, "priceMatches": false, "recipientMatches": null, "termsSource": "PROBE",
		"termsSeenAt": "2026-03-18T11:00:00Z", "termsChangedAt": "2026-03-17T06:00:00Z", "lastChanges": ["NETWORK_ADDED"]}}`)
	for arguments, cause := range map[string]string{
		`url: "paid.example"`: "whole URL", `url: "` + paid + `", offer: {amount: "0.01"}`: "smallest unit",
		`url: "` + paid + `", offer: {}`: "empty", `url: "` + paid + `", maxAge: -1`: "maxAge",
	} {
		require.Regexp(t, "^BAD_USER_INPUT: .*"+cause, api.Refusal(t, `{verify(`+arguments+`) {verdict}}`, nil))
	}
}

func TestResolveAlternativesAndHints(t *testing.T) {
	api := apitest.New(t, lookedUpAt)
	add := func(id fact.ID, name, tag string, ms uint32, passed bool) {
		storetest.Insert(t, api.Store, facts.Listings, fact.Listing{Entity: id, At: lookedUpAt, Source: fact.SourceImport, Name: name, Tags: []string{tag}})
		if !id.Kind().Scored() {
			storetest.Insert(t, api.Store, facts.Probes, fact.Probe{Entity: id, At: lookedUpAt, Passed: passed, LatencyMs: &ms})
		}
	}
	add("x402:https://a.example/1", "Twin", "purpose:tides", 1, false)
	add("x402:https://api.a.example/2", "twin", "purpose:tides", 1, true)
	add("x402:https://b.example/", "Slow", "purpose:tides", 900, true)
	add("x402:https://c.example/", "Quick", "purpose:tides", 90, true)
	add("x402:https://d.example/", "Down", "purpose:tides", 1, false)
	add("x402:https://e.example/", "Else", "purpose:news", 1, true)
	add("github:some/repo", "A Repo", "agent", 0, true)
	api.Refresh(t)

	const repo = `{"status": "FOUND", "entity": {"id": "github:some/repo"}, "candidates": []}`
	const unknown = `{"status": "UNKNOWN", "entity": null, "candidates": []}`
	api.Expect(t, `{resolve(inputs: ["GitHub:Some/Repo", "https://www.github.com/some/repo/tree/main?x=1", "github.com/some/repo.git", " a repo ", "some/repo",
		"b.example", "TWIN", "repo", ""]) {status entity {id} candidates}}`, `{"resolve": [`+strings.Repeat(repo+",", 5)+`
		{"status": "FOUND", "entity": {"id": "x402:https://b.example/"}, "candidates": []},
		{"status": "AMBIGUOUS", "entity": null, "candidates": ["x402:https://a.example/1", "x402:https://api.a.example/2"]},
		{"status": "UNKNOWN", "entity": null, "candidates": ["github:some/repo"]}, `+unknown+`]}`)
	const many = `query($inputs: [String!]!) {resolve(inputs: $inputs) {status}}`
	require.Empty(t, api.Anonymous().Ask(t, many, apitest.Variables{"inputs": make([]string, 500)}).Errors)
	require.Contains(t, api.Refusal(t, many, apitest.Variables{"inputs": make([]string, 501)}), "LIMIT_EXCEEDED")

	api.Expect(t, `{alternatives(id: "https://a.example/1", orderBy: LATENCY_P95) {shared entity {name}}}`,
		`{"alternatives": [{"shared": ["purpose:tides"], "entity": {"name": "Quick"}}, {"shared": ["purpose:tides"], "entity": {"name": "Slow"}}]}`)

	for list, want := range map[string]string{
		`entities(filter: {search: "quick walrus"})`: `No entity mentions \"walrus\"`, `entities(filter: {search: "quick slow"})`: "no entity has them all",
		`search(text: "walrus")`: "any of these words", `search(text: "quick", filter: {tags: ["none"]})`: "The text alone finds 1", `search(text: "quick")`: `"hint":null`,
		`entities(filter: {search: "tides", kinds: [APPLICATION]})`: "The text alone finds 5", `entities(filter: {tags: ["none"]})`: "Drop a condition",
	} {
		require.Contains(t, string(api.Ask(t, `{`+list+` {hint}}`, nil).Data), want)
	}
}

func TestFeedbackIsTiedToAReferralAndKeptApart(t *testing.T) {
	api := apitest.New(t, lookedUpAt)
	apitest.Add(t, api, facts.Probes, fact.Probe{Entity: "service:used", At: lookedUpAt, Passed: true})
	var shown struct{ Entity struct{ Referral string } }
	api.Query(t, `{entity(id: "service:used") {referral}}`, nil, &shown)
	api.FakeClock.Advance(24 * time.Hour)
	report := func(referral string) string {
		return `mutation {reportOutcome(referral: "` + referral + `", outcome: FAILED, message: "500") {entityId}}`
	}
	api.Twin(t).Expect(t, report(shown.Entity.Referral), `{"reportOutcome": {"entityId": "service:used"}}`)
	api.FakeClock.Advance(time.Second)
	api.Expect(t, `mutation {sendFeedback(kind: MISSING, message: " tides ") {entityId}}`, `{"sendFeedback": {"entityId": null}}`)
	require.Contains(t, api.Refusal(t, report("x"+shown.Entity.Referral), nil), "not a referral")
	require.Contains(t, api.Refusal(t, `mutation {sendFeedback(kind: IDEA, message: " ") {id}}`, nil), "empty")
	require.Contains(t, api.Refusal(t, `mutation {sendFeedback(kind: IDEA, message: "`+strings.Repeat("é", 2001)+`") {id}}`, nil), "LIMIT_EXCEEDED")

	api.Refresh(t)
	api.Expect(t, `{entity(id: "service:used") {availability {passed failed}} feedback(kinds: [FAILED]) {entityId shownAt message}
		before: feedback(day: "2026-03-18") {id} feedbackDigest {day mentions {entityId kind count} messages {message}}}`,
		`{"entity": {"availability": {"passed": 1, "failed": 0}}, "feedback": [{"entityId": "service:used", "shownAt": "2026-03-18T12:00:00Z", "message": "500"}], "before": [],
		"feedbackDigest": {"day": "2026-03-19", "mentions": [{"entityId": "service:used", "kind": "FAILED", "count": 1}], "messages": [{"message": "tides"}, {"message": "500"}]}}`)
	for _, private := range []string{`{feedback {message}}`, `{feedbackDigest {day}}`} {
		require.Contains(t, api.Anonymous().Refusal(t, private, nil), "admin")
	}
	require.Contains(t, string(api.Anonymous().Ask(t, `{feedbackTotals {kind count}}`, nil).Data), `{"kind":"MISSING","count":1},{"kind":"WRONG","count":0}`)
}
