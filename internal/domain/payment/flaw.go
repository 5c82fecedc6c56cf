package payment

import (
	"slices"

	"assay/internal/domain/fact"
)

// Flaw is why an offer cannot be paid with real money, or cannot be judged. Its text is a stored reason code.
type Flaw string

// The flaws.
const (
	NoOffer        Flaw = "no-offer"
	NoScheme       Flaw = "no-scheme"
	BadNetwork     Flaw = "bad-network"
	TestnetOnly    Flaw = "testnet-only"
	NoAsset        Flaw = "no-asset"
	BadAmount      Flaw = "bad-amount"
	BadRecipient   Flaw = "bad-recipient"
	BurnAddress    Flaw = "burn-address"
	UnknownNetwork Flaw = "unknown-network" // all else is in order, so this is no verdict
)

// flawsByNearness goes from the furthest from a valid offer to the nearest.
var flawsByNearness = []Flaw{NoOffer, NoScheme, BadNetwork, TestnetOnly, NoAsset, BadAmount, BadRecipient, BurnAddress, UnknownNetwork, ""}

// FlawOf is "" if a client could pay any of the offers, and otherwise the flaw of the one that comes nearest.
func (n *Networks) FlawOf(offers ...fact.Offer) Flaw {
	nearest := 0
	for _, offer := range offers {
		nearest = max(nearest, slices.Index(flawsByNearness, n.flaw(offer)))
	}
	return flawsByNearness[nearest]
}

func (n *Networks) flaw(offer fact.Offer) Flaw {
	network, known := n.Named(offer.Network)
	recipientFlaw := network.recipientFlaw(offer.PayTo, offer.Asset)
	switch {
	case offer.Scheme == "":
		return NoScheme
	case !known && !isChainID(network.ID) && !networkName.MatchString(network.ID):
		return BadNetwork
	case network.Testnet, !known && testnetName.MatchString(network.ID):
		return TestnetOnly
	case offer.Asset == "":
		return NoAsset
	case offer.Amount == "":
		return BadAmount
	case recipientFlaw != "" && !offer.PayToVaries:
		return recipientFlaw
	case !known:
		return UnknownNetwork
	}
	return ""
}
