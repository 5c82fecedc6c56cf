package payment

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/fact"
)

const (
	baseUSDC = "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913"
	alice    = "0x00000000000000000000000000000000000000aa"
)

var onBase = fact.Offer{Scheme: "exact", Network: "eip155:8453", Asset: baseUSDC, Amount: "10000", PayTo: alice}

func with(change func(*fact.Offer)) fact.Offer {
	offer := onBase
	change(&offer)
	return offer
}

func fromBody(text string) Challenge {
	return ReadChallenge(nil, func() []byte { return []byte(text) })
}

func TestSpellingAndOrderMakeNoDifference(t *testing.T) {
	first := fromBody(`{"x402Version":1,"accepts":[{"scheme":"upto","network":"solana"},
		{"scheme":"exact","network":"Base","asset":"0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913","maxAmountRequired":10000,"payTo":"0x00000000000000000000000000000000000000AA","outputSchema":[]}]}`)
	second := fromBody(`{"x402Version":1,"accepts":[{"scheme":"exact","network":"eip155:8453","asset":"` + baseUSDC + `","amount":"010000","maxAmountRequired":"","payTo":"` + alice + `"},
		{"scheme":"upto","network":"solana-mainnet"},null]}`)
	require.Equal(t, first, second)
	require.Equal(t, onBase, first.Offers[0])
}

func TestFlaws(t *testing.T) {
	testnet := with(func(o *fact.Offer) { o.Network = "eip155:84532" })
	for want, offers := range map[Flaw][]fact.Offer{
		"":             {testnet, onBase},
		NoOffer:        nil,
		NoScheme:       {with(func(o *fact.Offer) { o.Scheme = "" })},
		UnknownNetwork: {with(func(o *fact.Offer) { o.Network = "eip155:424242" })},
		TestnetOnly:    {testnet},
		BadRecipient:   {testnet, with(func(o *fact.Offer) { o.Network = "solana" })},
	} {
		require.Equal(t, want, FlawOf(offers...))
	}
}

func TestThePriceIsTheCheapestMainnetOffer(t *testing.T) {
	unknown := with(func(o *fact.Offer) { o.Asset, o.Amount = "0x01", "1" })
	bsc := fact.Offer{Network: "eip155:56", Asset: "0x8ac76a51cc950d9822d68b83fe1ad97b32cd580d", Amount: "9999999999999999"}
	cost, _ := Cheapest([]fact.Offer{unknown, onBase, with(func(o *fact.Offer) { o.Network, o.Amount = "eip155:84532", "1" }), bsc})
	require.Equal(t, "0.009999999999999999", cost.Amount)
	cost, _ = Cheapest([]fact.Offer{unknown})
	require.Equal(t, Cost{Amount: "1", Unit: "atomic units of 0x01 on eip155:8453"}, cost)
	_, found := Cheapest(fromBody(`{"accepts":[{"network":"base","amount":"0.01"},{"network":"base","amount":"-1"},{"network":"base","amount":1e999}]}`).Offers)
	require.False(t, found)
}

func TestChangesAreClassified(t *testing.T) {
	polygon := with(func(o *fact.Offer) { o.Network, o.Amount = "eip155:137", "5" })
	before := fact.Terms{Version: 1, Offers: []fact.Offer{onBase}}
	for want, offers := range map[fact.TermsChange][]fact.Offer{
		fact.PriceChanged:     {with(func(o *fact.Offer) { o.Amount = "2" })},
		fact.NetworkAdded:     {onBase, polygon},
		fact.NetworkRemoved:   nil,
		fact.TokenChanged:     {with(func(o *fact.Offer) { o.Asset, o.Amount = "0x01", "7" })},
		fact.RecipientChanged: {with(func(o *fact.Offer) { o.PayTo = "0x02" })},
		fact.SchemeChanged:    {with(func(o *fact.Offer) { o.Scheme = "upto" })},
	} {
		require.Equal(t, []fact.TermsChange{want}, Diff(before, fact.Terms{Version: 1, Offers: offers}))
	}
	require.Equal(t, []fact.TermsChange{fact.VersionChanged}, Diff(before, fact.Terms{Version: 2, Offers: slices.Clone(before.Offers)}))
}

func TestOtherProtocols(t *testing.T) {
	const mpp = `Payment id="a1", realm="a.test", description="one, two", method="tempo", intent="charge", request="e30"`
	for line, want := range map[string]fact.Protocols{
		mpp: fact.ProtocolMPP,
		`L402 version="0", token="YQ==", invoice="lnbc1"`:                  fact.ProtocolL402,
		`Bearer realm="x", lsat macaroon="YQ==", invoice="lnbc1", ` + mpp:  fact.ProtocolL402 | fact.ProtocolMPP,
		`Payment id="", realm="a", method="m", intent="charge", request=e`: 0,
		`Bearer error="L402 token=a, invoice=b"`:                           0,
	} {
		require.Equal(t, want, ReadChallenge(http.Header{"Www-Authenticate": {"Basic", line}}, func() []byte { return nil }).Protocols, line)
	}
}
