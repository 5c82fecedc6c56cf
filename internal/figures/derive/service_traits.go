package derive

import (
	"context"
	"slices"
	"strconv"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/store/facts"
)

func (b *batch) readServiceFacts(ctx context.Context) (err error) {
	paid := b.idsOfKind(fact.X402Service)
	if b.presences, err = b.Store.Facts.PresencesAt(ctx, paid, b.at); err == nil {
		b.terms, err = b.Store.Facts.TermsAt(ctx, paid, b.at.Add(-entity.TermsPeriod), b.at)
	}
	return err
}

func registryTraits(id fact.ID, listings []fact.Listing, presences []fact.Presence, t time.Time) *entity.ServiceTraits {
	check := service.CheckOf(id, listings)
	standing := service.StandingOf(listings, presences)
	traits := &entity.ServiceTraits{Endpoint: check.URL, Method: check.Method}
	traits.NeedsSecret = slices.ContainsFunc(listings, func(l fact.Listing) bool { return l.Details.Server != nil && l.Details.Server.NeedsSecret })
	for _, l := range listings {
		for _, link := range l.Details.Links {
			if l.Details.Server != nil && link.IsPackage() {
				traits.Packages = append(traits.Packages, link)
			}
		}
	}
	if len(listings) > 0 {
		traits.Monitor = listings[0].Details.Monitor // that source comes first
	}
	if standing.InRegistry {
		traits.Listed = new(standing.Listed(t))
	}
	if u := standing.Usage; u != nil {
		traits.Usage = &entity.Usage{Source: string(u.Source), ChangedAt: u.At, Calls: u.Calls, Payers: u.Payers}
	}
	return traits
}

func (b *batch) addPayment(traits *entity.ServiceTraits, listings []fact.Listing, tracked *facts.TrackedTerms, w *entity.Window) {
	var probed service.StatedTerms
	if tracked != nil {
		traits.TrackedSince = new(tracked.Since)
		traits.TermsChanges = new(tracked.Changes) // copies, which keep no offers alive
		probed = service.StatedTerms{Offers: tracked.Offers, Source: entity.PriceFromProbe, At: tracked.At}
	}
	terms := service.TermsInForce(listings, probed, w)
	traits.Protocols = w.ChallengeProtocols
	if traits.Protocols == 0 && len(terms.Offers) > 0 {
		traits.Protocols = fact.ProtocolX402
	}
	for _, offer := range terms.Offers {
		if network, _ := b.networks.Named(offer.Network); network.ID != "" && !slices.Contains(traits.Networks, network.ID) {
			traits.Networks = append(traits.Networks, network.ID)
		}
	}
	costs := b.networks.Costs(terms.Offers)
	if len(costs) == 0 {
		traits.Price = statedPrice(listings)
		return
	}
	traits.Price = entity.PriceOf(costs[0], terms.Source, terms.At)
	traits.OtherPrices = append(traits.OtherPrices, costs[1:]...)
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
