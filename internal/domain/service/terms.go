package service

import (
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// StatedTerms is a service's offers with who stated them. It is zero when nobody has.
type StatedTerms struct {
	Offers []fact.Offer
	Source entity.PriceSource
	At     time.Time
}

// TermsInForce is the one rule behind both a price and `verify`. It believes the service's own last challenge,
// which is zero if none was seen, before a registry, unless no probe in the window has confirmed it.
func TermsInForce(listings []fact.Listing, probed StatedTerms, w *entity.Window) StatedTerms {
	if probed.Source != "" && w.ValidChallengeAt != nil {
		return probed
	}
	for _, l := range listings {
		if l.Details.Paid != nil && len(l.Details.Paid.Offers) > 0 {
			return StatedTerms{Offers: l.Details.Paid.Offers, Source: entity.PriceFromRegistry, At: l.At}
		}
	}
	return probed
}
