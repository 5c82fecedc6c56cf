package demo

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
)

const usdcOnBase = "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913"

// LoadTerms puts the simulated paid services in lists and gives them payment terms. A few change their price
// in the last finished week, which their lists do not notice. It does nothing if it was done before.
func LoadTerms(ctx context.Context, s *store.Store, now time.Time) error {
	var (
		listings  []fact.Listing
		presences []fact.Presence
		terms     []fact.Terms
	)
	began := fact.Daily.SlotStart(now.Add(-History))
	for i, paid := range services {
		id := paid.listing.Entity
		if id.Kind() != fact.X402Service {
			continue
		}
		amount := []int{1000, 2000, 5000, 8000, 20_000, 50_000}[seededRand(string(id), 1).IntN(6)]
		offers := func(amount int) []fact.Offer {
			payTo := fmt.Sprintf("0x%040x", seededRand(paid.maker, 1).Uint32())
			return []fact.Offer{{Scheme: "exact", Network: "eip155:8453", Asset: usdcOnBase, Amount: strconv.Itoa(amount), PayTo: payTo}}
		}
		terms = append(terms, fact.Terms{Entity: id, At: began, Version: 2, Offers: offers(amount)})
		if i%10 == 4 {
			changed := fact.Weekly.SlotStart(now).Add(-3 * day)
			terms = append(terms, fact.Terms{Entity: id, At: changed, Version: 2, Offers: offers(2 * amount), Changes: []fact.TermsChange{fact.PriceChanged}})
		}
		for _, list := range [][]fact.Source{{fact.SourceX402Thirdweb}, {fact.SourceX402PayAI}, {fact.SourceX402Thirdweb, fact.SourceX402PayAI}}[i%3] {
			listing := fact.Listing{Entity: id, At: began, Source: list}
			listing.Details.Paid = &fact.PaidDetails{Offers: offers(amount)}
			listings, presences = append(listings, listing), append(presences, fact.Presence{Entity: id, At: began, Source: list})
		}
	}
	known, err := s.Facts.TermsHistory(ctx, []fact.ID{terms[0].Entity}, now, 1)
	if err != nil || len(known) > 0 {
		return err
	}
	if err := errors.Join(facts.Listings.Insert(ctx, s.DB, listings), facts.Presences.Insert(ctx, s.DB, presences)); err != nil {
		return err
	}
	return facts.Terms.Insert(ctx, s.DB, terms)
}
