package lookup_test

import (
	"cmp"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/lookup"
	"assay/internal/figures/snapshot"
)

var now = time.Date(2026, time.March, 18, 12, 0, 0, 0, time.UTC)

const usdc = "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913"

var (
	onBase    = fact.Offer{Scheme: "exact", Network: "eip155:8453", Asset: usdc, Amount: "10000", PayTo: "0xaa"}
	onPolygon = fact.Offer{Scheme: "exact", Network: "eip155:137", Asset: "0x01", Amount: "20000", PayTo: "0xbb"}
)

// known is one service with all that is stored about it.
type known struct {
	lookup.Facts // tools are tested through the API

	entity     *entity.Entity
	listings   []fact.Listing
	terms      []fact.Terms
	handshakes []fact.ConnectionCheck
	optOuts    []fact.OptOut
}

func (k known) ListingsAt(context.Context, []fact.ID, ...time.Time) ([]fact.Listing, error) {
	return k.listings, nil
}

func (k known) TermsHistory(context.Context, []fact.ID, time.Time, int) (map[fact.ID][]fact.Terms, error) {
	return map[fact.ID][]fact.Terms{k.entity.ID: k.terms}, nil
}

func (k known) LastConnectionChecks(context.Context, []fact.ID, time.Time) ([]fact.ConnectionCheck, error) {
	return k.handshakes, nil
}

func (k known) OptOutsAt(context.Context, time.Time) ([]fact.OptOut, error) { return k.optOuts, nil }

func serviceAt(id fact.ID, endpoint string) *entity.Entity {
	return &entity.Entity{
		ID: id, Kind: id.Kind(), Window: &entity.Window{Health: entity.Unchecked},
		Traits: entity.Traits{Service: &entity.ServiceTraits{Endpoint: endpoint}},
	}
}

func paid(url string) *entity.Entity { return serviceAt(fact.ID("x402:"+url), url) }

// checked is a paid service that was last checked an hour ago, and then made the offers.
func checked(health entity.Health, offers ...fact.Offer) known {
	k := known{entity: paid("https://paid.example/")}
	k.entity.Window = &entity.Window{Health: health, LastCheckedAt: new(now.Add(-time.Hour))}
	if len(offers) > 0 {
		k.entity.Window.ValidChallengeAt = k.entity.Window.LastCheckedAt
		k.terms = []fact.Terms{{Entity: k.entity.ID, At: now.Add(-30 * time.Hour), Offers: offers}}
	}
	return k
}

// listed is a paid service that was never checked, with a record in a registry for each offer.
func listed(offers ...fact.Offer) known {
	k := known{entity: paid("https://listed.example/")}
	for _, offer := range offers {
		k.listings = append(k.listings, fact.Listing{
			Entity: k.entity.ID, At: now.Add(-time.Hour), Source: fact.SourceX402PayAI, RecordID: offer.Tool,
			Details: fact.ListingDetails{Paid: &fact.PaidDetails{Offers: []fact.Offer{offer}, Tool: offer.Tool != ""}},
		})
	}
	return k
}

func (k known) problems(t *testing.T, q lookup.Question, asOf time.Time) string {
	t.Helper()
	v, err := lookup.Verifier{Facts: k, OptOuts: k}.Verify(t.Context(), k.entity, q, asOf, now)
	require.NoError(t, err)
	var codes []string
	for _, problem := range v.Problems {
		codes = append(codes, string(problem))
	}
	require.EqualValues(t, append(codes, "OK")[0], v.Verdict())
	return strings.Join(codes, " ")
}

func TestAnOfferIsComparedWithOneKnownOffer(t *testing.T) {
	varying, burning, search, render := onBase, onPolygon, onBase, onBase
	varying.PayTo, varying.PayToVaries = "", true
	burning.PayTo = "0x" + strings.Repeat("0", 40)
	search.Tool = "search"
	render.Tool, render.Amount = "render", "500000"
	both := checked(entity.Passing, onPolygon, onBase)
	tools := listed(search, render)
	const unconfirmed = "UNCHECKED TERMS_UNCONFIRMED"
	for _, c := range []struct {
		service known
		offer   fact.Offer
		want    string
	}{
		{both, fact.Offer{Network: "Base", Amount: "010000", PayTo: " 0xAA "}, ""},
		{both, fact.Offer{Network: "base", Amount: "9999"}, "PRICE_MISMATCH"},
		{both, fact.Offer{Network: "base", Amount: "20000", PayTo: "0xbb"}, "RECIPIENT_MISMATCH PRICE_MISMATCH"},
		{both, fact.Offer{Amount: "20000", PayTo: "0xaa"}, "PRICE_MISMATCH"},
		{both, fact.Offer{Network: "base-sepolia", Amount: "1", PayTo: "0xaa"}, "NETWORK_MISMATCH"},
		{both, fact.Offer{Network: "base", Asset: "0x01", Scheme: "upto"}, "ASSET_MISMATCH SCHEME_MISMATCH"},
		{checked(entity.Passing, onBase, burning), fact.Offer{Network: "base", PayTo: "0xaa"}, ""},
		{checked(entity.Passing, onBase, burning), fact.Offer{Network: "polygon", PayTo: burning.PayTo}, "UNPAYABLE"},
		{checked(entity.Passing, varying), fact.Offer{Amount: "10000"}, ""},
		{checked(entity.Passing, varying), fact.Offer{PayTo: "0xaa"}, "RECIPIENT_VARIES"},
		{checked(entity.Failing), fact.Offer{Amount: "1"}, "FAILING TERMS_UNKNOWN"},
		{listed(onBase), fact.Offer{Amount: "10000"}, unconfirmed},
		{tools, fact.Offer{Amount: "10000"}, unconfirmed},
		{tools, fact.Offer{Amount: "500000"}, unconfirmed},
		{tools, fact.Offer{Amount: "500000", Tool: "search"}, "PRICE_MISMATCH " + unconfirmed},
	} {
		offer, err := lookup.NormalOffer(c.offer)
		require.NoError(t, err)
		require.Equal(t, c.want, c.service.problems(t, lookup.Question{Offer: offer}, now), "%+v", c.offer)
	}
}

func TestOnlyARecentPassIsOK(t *testing.T) {
	passing := checked(entity.Passing)
	optedOut := passing
	optedOut.optOuts = []fact.OptOut{{Host: "paid.example"}}
	moved := known{entity: serviceAt("mcp:a/moved", "https://new.example/mcp"), handshakes: []fact.ConnectionCheck{{Endpoint: "https://was.example/mcp"}}}
	moved.entity.Window = passing.entity.Window
	moved.entity.Evidence = &entity.EvidenceTraits{Endpoints: []string{"https://new.example/mcp"}}
	for want, service := range map[string]known{
		"": passing, "UNKNOWN": {}, "FAILING": checked(entity.Failing), "TOO_OLD": checked(entity.Stale),
		"NO_VERDICT": checked(entity.NoVerdict), "OPTED_OUT": optedOut, "UNCHECKED": moved,
	} {
		require.Equal(t, want, service.problems(t, lookup.Question{}, now))
	}
	require.Empty(t, passing.problems(t, lookup.Question{MaxAge: new(time.Hour)}, now))
	require.Equal(t, "TOO_OLD", passing.problems(t, lookup.Question{MaxAge: new(time.Hour - time.Second)}, now))
	require.Equal(t, "TOO_OLD", passing.problems(t, lookup.Question{}, now.Add(-6*time.Minute)), "the figures are not being refreshed")
}

func TestAURLNamesOnlyItsOwnService(t *testing.T) {
	const people = "https://people.example/users/:id"
	snap := snapshot.New(now, 1, []*entity.Entity{
		paid("https://paid.example/Search"), paid(people), paid(people + "/{part}.json"), paid(people + "/:any"),
		serviceAt("mcp:a/anywhere", "https://{host}/mcp"), serviceAt("mcp:a/tenants", "https://{tenant}.saas.example/mcp"),
	})
	for url, want := range map[string]fact.ID{
		"HTTPS://Paid.example:443/Search?q=1#top":   "x402:https://paid.example/Search",
		"https://paid.example/search":               "",
		"http://paid.example/Search":                "",
		"https://paid.example@other.example/Search": "",
		"https://People.example/users/42?full=1":    "x402:" + people,
		"https://people.example/users/42/home.json": "x402:" + people + "/{part}.json",
		"https://people.example/users/42/a/b":       "",
		"https://acme.saas.example/mcp":             "mcp:a/tenants",
		"https://stranger.example/mcp":              "",
	} {
		require.Equal(t, want, cmp.Or(lookup.ServiceAt(snap, url), &entity.Entity{}).ID, url)
	}
}
