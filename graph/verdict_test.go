package graph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/store/analytics"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

const usdcOnBase, seller = "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", "0x5151515151515151515151515151515151515151"

func offerOnBase(amount string) fact.Offer {
	return fact.Offer{Scheme: "exact", Network: "eip155:8453", Asset: usdcOnBase, Amount: amount, PayTo: seller}
}

func paidListing(url string, offers ...fact.Offer) fact.Listing {
	return fact.Listing{
		Entity: fact.ID("x402:" + url), At: lookedUpAt.Add(-time.Hour), Source: fact.SourceX402PayAI,
		Details: fact.ListingDetails{Paid: &fact.PaidDetails{Offers: offers}},
	}
}

// The rules are tested in package lookup. These cases need the facts to reach it through the store and the figures.
func TestVerifyNeverSaysOKWrongly(t *testing.T) {
	api, earlier := apitest.New(t, lookedUpAt), lookedUpAt.Add(-time.Minute)
	passing := func(url string, offers ...fact.Offer) {
		id := fact.ID("x402:" + url)
		storetest.Insert(t, api.Store, facts.Terms, fact.Terms{Entity: id, At: earlier, Offers: offers})
		storetest.Insert(t, api.Store, facts.Probes, fact.Probe{Entity: id, At: earlier, Passed: true, Protocols: fact.ProtocolX402})
	}
	passing("https://fine.example/", offerOnBase("1"))
	passing("https://leaving.example/", offerOnBase("1"))
	passing("https://walled.example/", offerOnBase("1"))
	storetest.Insert(t, api.Store, facts.Schedules, fact.Schedule{Entity: "x402:https://walled.example/", At: lookedUpAt, Interval: fact.Never, Rule: fact.NoVerdictRule("bot-wall")})
	storetest.Insert(t, api.Store, facts.Terms, fact.Terms{Entity: "x402:https://old.example/", At: lookedUpAt.AddDate(0, -2, 0), Offers: []fact.Offer{offerOnBase("1")}})
	listings := []fact.Listing{
		paidListing("https://old.example/", offerOnBase("2")), paidListing("https://people.example/users/:id", offerOnBase("1")),
		{Entity: "mcp:a/moved", At: lookedUpAt, Source: fact.SourceImport, URL: "https://new.example/mcp"},
	}
	storetest.Insert(t, api.Store, facts.Probes, fact.Probe{Entity: "mcp:a/moved", At: earlier, Passed: true})
	storetest.Insert(t, api.Store, facts.ConnectionChecks, fact.ConnectionCheck{Entity: "mcp:a/moved", At: earlier, Endpoint: "https://was.example/mcp", Outcome: fact.Connected})
	apitest.Add(t, api, facts.Listings, listings...)

	expect := func(url, arguments, problems string) {
		t.Helper()
		var reply struct{ Verify struct{ Problems []string } }
		api.Query(t, fmt.Sprintf(`{verify(url: %q, %s) {problems}}`, url, arguments), nil, &reply)
		require.Equal(t, strings.Fields(problems), reply.Verify.Problems, "%s %s", url, arguments)
	}
	const unconfirmed = " UNCHECKED TERMS_UNCONFIRMED"
	expect("https://fine.example/", `offer: {network: "base", payTo: "`+seller+`"}`, ``)
	expect("https://walled.example/", ``, `NO_VERDICT`)
	expect("https://new.example/mcp", ``, `UNCHECKED`)
	expect("https://old.example/", `offer: {amount: "1"}`, `PRICE_MISMATCH`+unconfirmed)
	expect("https://People.example/users/42?full=1", `offer: {payTo: "0x77"}`, `RECIPIENT_MISMATCH`+unconfirmed)
	api.Expect(t, `{old: entity(id: "x402:https://old.example/") {price {usd source}}
		walled: entity(id: "x402:https://walled.example/") {availability {health} service {notChecked {code}}}}`,
		`{"old": {"price": {"usd": 0.000002, "source": "REGISTRY"}},
		"walled": {"availability": {"health": "NO_VERDICT"}, "service": {"notChecked": {"code": "bot-wall"}}}}`)

	// Neither of these waits for a refresh.
	require.NoError(t, api.Store.Accounts.RecordOptOut(t.Context(), fact.OptOut{Host: "leaving.example", At: lookedUpAt}))
	expect("https://leaving.example/", ``, `OPTED_OUT`)
	api.FakeClock.Advance(6 * time.Minute)
	expect("https://fine.example/", ``, `TOO_OLD`)
}

func TestAPriceBelongsToANetwork(t *testing.T) {
	api := apitest.New(t, lookedUpAt)
	onSolana := fact.Offer{Scheme: "exact", Network: "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp", Asset: "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v", Amount: "1000"}
	onAdded := fact.Offer{Scheme: "exact", Network: "eip155:424242", Asset: "0xab", Amount: "700", PayTo: seller}
	apitest.Add(t, api, facts.Listings,
		paidListing("https://a.example/", offerOnBase("500000"), onSolana), paidListing("https://b.example/", offerOnBase("20000"), onAdded))
	const a, b = `{"id": "x402:https://a.example/", "price": `, `{"id": "x402:https://b.example/", "price": `
	const fields = `orderBy: PRICE) {nodes {id price {usd network {name testnet}}}}}`
	price := func(usd, network string) string {
		return `{"usd": ` + usd + `, "network": {"name": "` + network + `", "testnet": false}}}`
	}
	api.Expect(t, `{entities(`+fields, `{"entities": {"nodes": [`+a+price("0.001", "solana")+`,`+b+price("0.02", "base")+`]}}`)
	api.Expect(t, `{entities(filter: {networks: ["base"]}, `+fields, `{"entities": {"nodes": [`+b+price("0.02", "base")+`,`+a+price("0.5", "base")+`]}}`)
	api.Expect(t, `{entities(filter: {networks: ["base"], priceUsd: {max: 0.01}}) {totalCount}}`, `{"entities": {"totalCount": 0}}`)
	const onOthers = `{entity(id: "x402:https://b.example/") {price(networks: ["solana", "eip155:424242"]) {usd}}}`
	api.Expect(t, onOthers, `{"entity": {"price": null}}`)

	added := payment.Network{ID: onAdded.Network, Assets: []payment.Asset{{Address: "0xAB", Symbol: "NEW", Decimals: new(int32(2)), Dollar: true}}}
	require.NoError(t, api.Store.Facts.SetEditorial(t.Context(), facts.Editorial{Networks: []payment.Network{added}}, lookedUpAt))
	api.Refresh(t)
	api.Expect(t, onOthers, `{"entity": {"price": {"usd": 7}}}`)
}

// Whatever order checks arrive in, and however many share a moment, the four tell one story.
func TestHealthOutagesTheFeedAndReportsAgree(t *testing.T) {
	f, random := newFollower(t), rand.New(rand.NewPCG(16, 7))
	monday := fact.Weekly.SlotStart(followedNow)
	const services, hours = 40, 4
	id := func(i int) fact.ID { return fact.ID(fmt.Sprintf("x402:https://s%02d.example/", i)) }
	var probes []fact.Probe
	var failedAt [services][hours]bool
	for i := range services {
		for hour := range hours {
			for _, location := range []string{"east", "west"} {
				passed := hour == 0 || random.IntN(3) > 0
				failedAt[i][hour] = failedAt[i][hour] || !passed
				probes = append(probes, fact.Probe{Entity: id(i), At: followedNow.Add(time.Duration(hour-hours) * time.Hour), Location: location, Passed: passed})
			}
		}
	}
	random.Shuffle(len(probes), func(a, b int) { probes[a], probes[b] = probes[b], probes[a] })
	for batch := range slices.Chunk(probes, len(probes)/4) {
		storetest.Insert(t, f.Store, facts.Probes, batch...)
		f.write()
	}
	var reply struct {
		Entities struct {
			Nodes []struct {
				Availability struct{ Health string }
				Service      struct{ Outages []struct{ End *time.Time } }
			}
		}
	}
	f.Query(t, `{entities(first: 40) {nodes {availability {health} service {outages(first: 4) {end}}}}}`, nil, &reply)
	var reported []analytics.ServiceChecks
	err := f.Store.Analytics.ChecksByService(t.Context(), clickhouse.Span{Start: monday, End: followedNow}, func(c analytics.ServiceChecks) {
		reported = append(reported, c)
	})
	require.NoError(t, err)
	for i, node := range reply.Entities.Nodes {
		failing, outages, run, longest := failedAt[i][hours-1], 0, 0, 0
		for _, failed := range failedAt[i] {
			switch {
			case !failed:
				run = 0
			case run == 0:
				outages++
				fallthrough
			default:
				run++
			}
			longest = max(longest, run)
		}
		require.Equal(t, failing, node.Availability.Health == "FAILING", id(i))
		require.Len(t, node.Service.Outages, outages, id(i))
		require.Equal(t, failing, outages > 0 && node.Service.Outages[0].End == nil, id(i))
		said, err := f.Store.Journal.LastFlips(t.Context(), []fact.ID{id(i)})
		require.NoError(t, err)
		require.Equal(t, failing, len(said) > 0 && said[0].Type == fact.ChangeFailing, id(i))
		inReport := reported[slices.IndexFunc(reported, func(c analytics.ServiceChecks) bool { return c.Entity == id(i) })]
		require.EqualValues(t, longest*3600, inReport.LongestOutage, id(i))
	}
}
