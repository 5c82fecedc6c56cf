package payment

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"assay/internal/domain/fact"
)

const (
	// MaxOffers is the most that are kept of one challenge or listing.
	MaxOffers      = 256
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
	Input Input `json:"input"`
}

// Input is the request that a route takes. Its query and body are examples.
type Input struct {
	Method      string                     `json:"method"`
	ToolName    string                     `json:"toolName"`
	BodyType    string                     `json:"bodyType"`
	Body        json.RawMessage            `json:"body"`
	QueryParams map[string]json.RawMessage `json:"queryParams"`
}

var (
	wholeAmount   = regexp.MustCompile(`^"?0*([0-9]{1,78})"?$`)
	decimalAmount = regexp.MustCompile(`^"([0-9]{1,39}\.[0-9]{1,39})"$`)
)

// inWholeTokens is true of the XRP Ledger's issued currencies, which have no smallest unit.
func inWholeTokens(network Network, asset string) bool {
	return network.family() == "xrpl" && asset != "XRP"
}

// amountOf is empty for what no client could pay.
func amountOf(raw json.RawMessage, fractions bool) string {
	if digits := wholeAmount.FindSubmatch(raw); digits != nil {
		return string(digits[1])
	}
	if digits := decimalAmount.FindSubmatch(raw); digits != nil && fractions {
		return decimal.RequireFromString(string(digits[1])).String()
	}
	return ""
}

// Offers puts entries in normal form, so that neither their order nor their spelling makes a difference.
func Offers(accepts []Accept) []fact.Offer {
	var offers []fact.Offer
	for _, a := range accepts {
		network, _ := Builtin.Named(a.Network)
		fractions := inWholeTokens(network, a.Asset)
		offer := fact.Offer{
			Scheme: strings.TrimSpace(a.Scheme), Network: network.ID, Asset: normalAddress(a.Asset), PayTo: normalAddress(a.PayTo),
			Amount: cmp.Or(amountOf(a.Amount, fractions), amountOf(a.MaxAmountRequired, fractions)),
		}
		if offer != (fact.Offer{}) && max(len(offer.Scheme), len(offer.Network), len(offer.Asset), len(offer.PayTo)) <= maxFieldLength {
			offers = append(offers, offer)
		}
	}
	offers = inOrder(offers)
	return offers[:min(len(offers), MaxOffers)]
}

func inOrder(offers []fact.Offer) []fact.Offer {
	slices.SortFunc(offers, func(a, b fact.Offer) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Network, b.Network), cmp.Compare(a.Asset, b.Asset),
			cmp.Compare(a.Scheme, b.Scheme), cmp.Compare(a.Amount, b.Amount), cmp.Compare(a.PayTo, b.PayTo))
	})
	return slices.Compact(offers)
}

// NewRecipient tells whether an offer names a recipient that the known ones do not have on its network.
func NewRecipient(offers, known []fact.Offer) bool {
	return slices.ContainsFunc(offers, func(offer fact.Offer) bool { return !paysSame(known, offer) })
}

func paysSame(offers []fact.Offer, offer fact.Offer) bool {
	return slices.ContainsFunc(offers, func(o fact.Offer) bool { return o.Network == offer.Network && o.PayTo == offer.PayTo })
}

// MarkVarying takes the offers of two replies in a row. Where the second names another recipient, the first's is replaced by a mark.
func MarkVarying(first, second []fact.Offer) []fact.Offer {
	offers := slices.Clone(first)
	for i, offer := range offers {
		if !paysSame(second, offer) && slices.ContainsFunc(second, func(o fact.Offer) bool { return o.Network == offer.Network }) {
			offers[i].PayTo, offers[i].PayToVaries = "", true
		}
	}
	return inOrder(offers)
}
