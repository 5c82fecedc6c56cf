package payment

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"assay/internal/fact"
)

const (
	maxOffers      = 64
	maxFieldLength = 200
)

// Accept is an entry of `accepts`, in either version. Lists mix the two versions' keys, so both are read.
type Accept struct {
	Scheme            string          `json:"scheme"`
	Network           string          `json:"network"`
	Asset             string          `json:"asset"`
	PayTo             string          `json:"payTo"`
	Amount            json.RawMessage `json:"amount"`
	MaxAmountRequired json.RawMessage `json:"maxAmountRequired"`
	Description       string          `json:"description"`
	OutputSchema      Invocation      `json:"outputSchema"`
}

// Invocation is how a publisher says that its route is called.
type Invocation struct {
	Input struct {
		Method string `json:"method"`
	} `json:"input"`
}

var atomicAmount = regexp.MustCompile(`^"?0*([0-9]{1,78})"?$`)

func amountOf(raw json.RawMessage) string {
	if digits := atomicAmount.FindSubmatch(raw); digits != nil {
		return string(digits[1])
	}
	return ""
}

// Offers puts entries in normal form, so that neither their order nor their spelling makes a difference.
func Offers(accepts []Accept) []fact.Offer {
	var offers []fact.Offer
	for _, a := range accepts {
		network, _ := NetworkNamed(a.Network)
		offer := fact.Offer{
			Scheme: strings.TrimSpace(a.Scheme), Network: network.ID, Asset: normalAddress(a.Asset), PayTo: normalAddress(a.PayTo),
			Amount: cmp.Or(amountOf(a.Amount), amountOf(a.MaxAmountRequired)),
		}
		if offer != (fact.Offer{}) && max(len(offer.Scheme), len(offer.Network), len(offer.Asset), len(offer.PayTo)) <= maxFieldLength {
			offers = append(offers, offer)
		}
	}
	slices.SortFunc(offers, func(a, b fact.Offer) int {
		return cmp.Or(cmp.Compare(a.Network, b.Network), cmp.Compare(a.Asset, b.Asset), cmp.Compare(a.Scheme, b.Scheme),
			cmp.Compare(a.Amount, b.Amount), cmp.Compare(a.PayTo, b.PayTo))
	})
	offers = slices.Compact(offers)
	return offers[:min(len(offers), maxOffers)]
}

// Flaw is why an offer cannot be paid with real money. Its text is a stored reason code.
type Flaw string

// The flaws, from the furthest from a valid offer to the nearest.
const (
	NoOffer        Flaw = "no-offer"
	NoScheme       Flaw = "no-scheme"
	UnknownNetwork Flaw = "unknown-network"
	TestnetOnly    Flaw = "testnet-only"
	BadRecipient   Flaw = "bad-recipient"
)

var flawsByNearness = []Flaw{NoOffer, NoScheme, UnknownNetwork, TestnetOnly, BadRecipient, ""}

// FlawOf is "" if any of the offers is valid, and otherwise the flaw of the one that comes nearest.
func FlawOf(offers ...fact.Offer) Flaw {
	nearest := 0
	for _, offer := range offers {
		nearest = max(nearest, slices.Index(flawsByNearness, flaw(offer)))
	}
	return flawsByNearness[nearest]
}

func flaw(offer fact.Offer) Flaw {
	network, known := NetworkNamed(offer.Network)
	switch {
	case offer.Scheme == "":
		return NoScheme
	case !known:
		return UnknownNetwork
	case !network.Mainnet:
		return TestnetOnly
	case !network.isAddress(offer.PayTo):
		return BadRecipient
	}
	return ""
}

// Cost is an offer's price per call.
type Cost struct {
	Amount string   `json:"amount"` // an exact decimal
	Unit   string   `json:"unit"`
	USD    *float64 `json:"usd,omitempty"` // only for a known asset
}

// CostOf gives a known asset in whole coins, and any other in its smallest unit, since a challenge does not state decimals.
func CostOf(offer fact.Offer) (cost Cost, stated bool) {
	amount, err := decimal.NewFromString(offer.Amount)
	if err != nil {
		return Cost{}, false
	}
	if network, _ := NetworkNamed(offer.Network); network.usdc != "" && network.usdc == offer.Asset {
		amount = amount.Shift(-network.scale)
		return Cost{Amount: amount.String(), Unit: "USDC", USD: new(amount.InexactFloat64())}, true
	}
	return Cost{Amount: offer.Amount, Unit: "atomic units of " + cmp.Or(offer.Asset, "an unstated asset") + " on " + offer.Network}, true
}

// Cheapest is the cost of the cheapest mainnet offer. Unknown assets cannot be compared, so one counts only when none is known.
func Cheapest(offers []fact.Offer) (cheapest Cost, found bool) {
	for _, offer := range offers {
		network, _ := NetworkNamed(offer.Network)
		cost, stated := CostOf(offer)
		if network.Mainnet && stated && (!found || cost.below(cheapest)) {
			cheapest, found = cost, true
		}
	}
	return cheapest, found
}

func (c Cost) below(other Cost) bool {
	if c.Unit != other.Unit {
		return c.USD != nil
	}
	return decimal.RequireFromString(c.Amount).LessThan(decimal.RequireFromString(other.Amount))
}
