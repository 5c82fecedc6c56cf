package payment

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"assay/internal/domain/fact"
)

// Cost is an offer's price per call.
type Cost struct {
	Amount  string   `json:"amount"` // an exact decimal
	Unit    string   `json:"unit"`
	USD     *float64 `json:"usd,omitempty"` // only for an asset that is worth a dollar
	Network string   `json:"network"`
}

// CostOf gives a known asset in whole coins, and any other in its smallest unit, since a challenge does not state decimals.
func (n *Networks) CostOf(offer fact.Offer) (cost Cost, stated bool) {
	amount, err := decimal.NewFromString(offer.Amount)
	if err != nil {
		return Cost{}, false
	}
	network, _ := n.Named(offer.Network)
	asset, known := network.asset(offer.Asset)
	if !known {
		unit := cmp.Or(offer.Asset, "an unstated asset") + " on " + network.ID
		if !inWholeTokens(network, offer.Asset) {
			unit = "atomic units of " + unit
		}
		return Cost{Amount: offer.Amount, Unit: unit, Network: network.ID}, true
	}
	amount = amount.Shift(-*asset.Decimals)
	cost = Cost{Amount: amount.String(), Unit: asset.Symbol, Network: network.ID}
	if asset.Dollar && !network.Testnet {
		cost.USD = new(amount.InexactFloat64())
	}
	return cost, true
}

// Costs has the cheapest offer on each mainnet, from the cheapest. Other assets cannot be compared with dollars, and come last.
func (n *Networks) Costs(offers []fact.Offer) []Cost {
	var all []Cost
	for _, offer := range offers {
		network, known := n.Named(offer.Network)
		if cost, stated := n.CostOf(offer); stated && known && !network.Testnet && n.flaw(offer) != BurnAddress {
			all = append(all, cost)
		}
	}
	slices.SortFunc(all, compareCosts)
	var cheapest []Cost
	for _, cost := range all {
		if !slices.ContainsFunc(cheapest, func(c Cost) bool { return c.Network == cost.Network }) {
			cheapest = append(cheapest, cost)
		}
	}
	return cheapest
}

func compareCosts(a, b Cost) int {
	unit := func(c Cost) string {
		if c.USD != nil {
			return ""
		}
		return c.Unit
	}
	return cmp.Or(cmp.Compare(unit(a), unit(b)), decimal.RequireFromString(a.Amount).Cmp(decimal.RequireFromString(b.Amount)),
		cmp.Compare(a.Network, b.Network), cmp.Compare(a.Unit, b.Unit))
}
