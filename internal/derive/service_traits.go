package derive

import (
	"context"
	"slices"
	"strconv"
	"time"

	"assay/internal/entity"
	"assay/internal/fact"
	"assay/internal/payment"
	"assay/internal/service"
	"assay/internal/store"
)

func (b *batch) readServiceFacts(ctx context.Context) (err error) {
	paid := b.idsOfKind(fact.X402Service)
	if b.presences, err = b.Store.PresencesAt(ctx, paid, b.at); err == nil {
		b.terms, err = b.Store.TermsAt(ctx, paid, b.at.Add(-entity.TermsPeriod), b.at)
	}
	return err
}

func registryTraits(id fact.ID, listings []fact.Listing, presences []fact.Presence, t time.Time) *entity.ServiceTraits {
	check, standing := service.CheckOf(id, listings), service.StandingOf(listings, presences)
	traits := &entity.ServiceTraits{Endpoint: check.URL, Method: check.Method}
	traits.NeedsSecret = slices.ContainsFunc(listings, func(l fact.Listing) bool { return l.Details.Server != nil && l.Details.Server.NeedsSecret })
	if standing.InRegistry {
		traits.Listed = new(standing.Listed(t))
	}
	if u := standing.Usage; u != nil {
		traits.Usage = &entity.Usage{Source: string(u.Source), ChangedAt: u.At, Calls: u.Calls, Payers: u.Payers}
	}
	return traits
}

// addPayment believes the service's own challenge before a registry, unless no probe in the window has confirmed it.
func addPayment(traits *entity.ServiceTraits, listings []fact.Listing, terms *store.TrackedTerms, w *entity.Window) {
	offers, source, at := listedOffers(listings)
	if terms != nil {
		traits.TrackedSince, traits.TermsChanges = new(terms.Since), new(terms.Changes) // copies, which keep no offers alive
		if w.ValidChallengeAt != nil || len(offers) == 0 {
			offers, source, at = terms.Offers, entity.PriceFromProbe, terms.At
		}
	}
	if traits.Protocols = w.ChallengeProtocols; traits.Protocols == 0 && len(offers) > 0 {
		traits.Protocols = fact.ProtocolX402
	}
	for _, offer := range offers {
		if offer.Network != "" && !slices.Contains(traits.Networks, offer.Network) {
			traits.Networks = append(traits.Networks, offer.Network)
		}
	}
	if cost, found := payment.Cheapest(offers); found {
		traits.Price = &entity.Price{Amount: cost.Amount, Unit: cost.Unit, Per: entity.PerCall, USD: cost.USD, Source: source, CheckedAt: at}
	} else {
		traits.Price = statedPrice(listings)
	}
}

func listedOffers(listings []fact.Listing) ([]fact.Offer, entity.PriceSource, time.Time) {
	for _, l := range listings {
		if l.Details.Paid != nil && len(l.Details.Paid.Offers) > 0 {
			return l.Details.Paid.Offers, entity.PriceFromRegistry, l.At
		}
	}
	return nil, "", time.Time{}
}

func statedPrice(listings []fact.Listing) *entity.Price {
	for _, l := range listings {
		if stated := l.Details.StatedPrice; stated != nil {
			price := &entity.Price{Amount: stated.Amount, Unit: stated.Currency, Per: stated.Per, Source: entity.PriceFromOperator, CheckedAt: l.At}
			if usd, err := strconv.ParseFloat(stated.Amount, 64); err == nil && stated.Currency == "USD" {
				price.USD = &usd
			}
			return price
		}
	}
	return nil
}
