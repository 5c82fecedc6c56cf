package payment

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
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
	flawOf := func(fields string) Flaw {
		return Builtin.FlawOf(fromBody(`{"accepts":[{"scheme":"exact","network":"base","asset":"` + baseUSDC + `","amount":"1","payTo":"` + alice + `",` + fields + `}]}`).Offers...)
	}
	const dead = `"payTo":"0x000000000000000000000000000000000000dEaD"`
	for fields, want := range map[string]Flaw{
		`"amount":"0"`: "", `"amount":"0.01"`: BadAmount, `"amount":"-1"`: BadAmount, `"amount":null`: BadAmount, `"amount":"$1"`: BadAmount,
		`"scheme":""`: NoScheme, `"asset":""`: NoAsset,
		`"network":""`: BadNetwork, `"network":"eip155:base"`: BadNetwork, `"network":"Base Mainnet"`: BadNetwork,
		`"network":"eip155:1952"`: TestnetOnly, `"network":"newchain-testnet"`: TestnetOnly,
		`"network":"eip155:424242"`: UnknownNetwork, `"network":"newchain"`: UnknownNetwork, `"network":"cloudflare:402","payTo":"merchant"`: UnknownNetwork,
		`"network":"eip155:424242","amount":"0.5"`: BadAmount, `"network":"eip155:424242",` + dead: BurnAddress,
		`"network":"solana"`: BadRecipient, `"payTo":""`: BadRecipient,
		dead: BurnAddress, `"payTo":"0x` + strings.Repeat("0", 40) + `"`: BurnAddress, `"payTo":"` + baseUSDC + `"`: BurnAddress,
		`"network":"solana","payTo":"1nc1nerator11111111111111111111111111111111"`:                  BurnAddress,
		`"network":"xrpl:0","asset":"XRP","payTo":"rrrrrrrrrrrrrrrrrrrrrhoLvTp"`:                    BurnAddress,
		`"network":"algorand","payTo":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAY5HFKQ"`: BurnAddress,
		`"network":"xlayer"`: "", `"network":"hedera:mainnet","payTo":"0.0.1234"`: "", `"network":"near:mainnet","payTo":"shop.near"`: "",
		`"network":"algorand:wGHE2Pwdvd7S12BL5FaOP20EGYesN73k","payTo":"` + strings.Repeat("B", 58) + `"`: "",
		`"network":"xrpl:0","asset":"USD","amount":"10.50","payTo":"r` + strings.Repeat("N", 33) + `"`:    "",
		`"network":"xrpl:0","asset":"XRP","amount":"10.50","payTo":"r` + strings.Repeat("N", 33) + `"`:    BadAmount,
	} {
		require.Equal(t, want, flawOf(fields), fields)
	}
	testnet := with(func(o *fact.Offer) { o.Network = "eip155:84532" })
	require.Equal(t, NoOffer, Builtin.FlawOf())
	require.Empty(t, Builtin.FlawOf(testnet, onBase))
	require.Equal(t, UnknownNetwork, Builtin.FlawOf(testnet, with(func(o *fact.Offer) { o.Network = "eip155:424242" })))
}

func TestEachMainnetHasItsCheapestOffer(t *testing.T) {
	unknown := with(func(o *fact.Offer) { o.Asset, o.Amount = "0x01", "1" })
	bsc := fact.Offer{Network: "eip155:56", Asset: "0x8ac76a51cc950d9822d68b83fe1ad97b32cd580d", Amount: "9999999999999999"}
	burnt := with(func(o *fact.Offer) { o.Amount, o.PayTo = "1", o.Asset })
	costs := Builtin.Costs([]fact.Offer{unknown, onBase, with(func(o *fact.Offer) { o.Network, o.Amount = "eip155:84532", "1" }), bsc, burnt})
	require.Len(t, costs, 2)
	require.Equal(t, "0.009999999999999999", costs[0].Amount)
	require.Equal(t, Cost{Amount: "0.01", Unit: "USDC", USD: new(0.01), Network: "eip155:8453"}, costs[1])
	require.Equal(t, []Cost{{Amount: "1", Unit: "atomic units of 0x01 on eip155:8453", Network: "eip155:8453"}}, Builtin.Costs([]fact.Offer{unknown}))
	require.Empty(t, Builtin.Costs(fromBody(`{"accepts":[{"network":"base","amount":"0.01"},{"network":"base","amount":"-1"},{"network":"base","amount":1e999}]}`).Offers))
}

func TestAnOperatorAddsNetworksAndAssets(t *testing.T) {
	token := []Asset{{Address: "0xAB", Symbol: "NEW", Decimals: new(int32(2)), Dollar: true}}
	networks, err := NewNetworks([]Network{{ID: "eip155:424242", Name: "newchain", Assets: token}, {ID: "eip155:8453", Assets: token}})
	require.NoError(t, err)
	added := with(func(o *fact.Offer) { o.Network, o.Asset, o.Amount = "newchain", "0xab", "150" })
	require.Empty(t, networks.FlawOf(added))
	require.Equal(t, []Cost{{Amount: "0.01", Unit: "USDC", USD: new(0.01), Network: "eip155:8453"}, {Amount: "1.5", Unit: "NEW", USD: new(1.5), Network: "eip155:424242"}},
		networks.Costs([]fact.Offer{added, onBase}))
	onBaseToo := with(func(o *fact.Offer) { o.Asset = "0xab" })
	require.Equal(t, "NEW", networks.Costs([]fact.Offer{onBaseToo})[0].Unit)
	require.Nil(t, Builtin.Costs([]fact.Offer{onBaseToo})[0].USD, "the built-in table is unchanged")
	for cause, network := range map[string]Network{
		"CAIP-2": {ID: "newchain"}, "belongs to": {ID: "eip155:424242", Name: "base"}, "decimals": {ID: "eip155:1", Assets: []Asset{{Address: "0x1", Symbol: "A"}}},
	} {
		_, err := NewNetworks([]Network{network})
		require.ErrorContains(t, err, cause)
	}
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
