package lookup

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/internal/entity"
	"assay/internal/fact"
	"assay/internal/payment"
	"assay/internal/service"
	"assay/internal/store"
)

// Code is a verdict, or one reason against paying.
type Code string

// The codes, spelled as the API spells them.
const (
	OK                Code = "OK"
	Unknown           Code = "UNKNOWN"
	RecipientMismatch Code = "RECIPIENT_MISMATCH"
	NetworkMismatch   Code = "NETWORK_MISMATCH"
	AssetMismatch     Code = "ASSET_MISMATCH"
	SchemeMismatch    Code = "SCHEME_MISMATCH"
	PriceMismatch     Code = "PRICE_MISMATCH"
	Failing           Code = "FAILING"
	Unchecked         Code = "UNCHECKED"
	TooOld            Code = "TOO_OLD"
	TermsUnknown      Code = "TERMS_UNKNOWN"
	TermsUnconfirmed  Code = "TERMS_UNCONFIRMED"
)

var explanations = map[Code]string{
	OK:                "Its last check passed, and nothing that you gave differs from what we saw. That says nothing of what it delivers once paid.",
	Unknown:           "We know no service at this URL. That is no sign of good or bad.",
	RecipientMismatch: "The recipient is not the one that we last saw.",
	NetworkMismatch:   "We saw no offer on this network.",
	AssetMismatch:     "We saw no offer in this token.",
	SchemeMismatch:    "We saw no offer with this scheme.",
	PriceMismatch:     "The amount is not the one that we last saw.",
	Failing:           "Its last check failed.",
	Unchecked:         "It is listed, but we have never checked it.",
	TooOld:            "What we know is older than you allow, or its checks are overdue.",
	TermsUnknown:      "We have no terms to compare the offer with.",
	TermsUnconfirmed:  "The terms that we compared with are a registry's, and no check of ours has seen them.",
}

// Question is what a caller knows before paying. Empty parts of the offer are not compared.
type Question struct {
	Offer  fact.Offer
	MaxAge *time.Duration
}

// Verification is the answer. A nil match was not given, or could not be compared.
type Verification struct {
	Problems   []Code // the gravest first
	AgeSeconds *int

	NetworkMatches, AssetMatches, RecipientMatches, PriceMatches *bool

	Offers                      []fact.Offer
	TermsSource                 *entity.PriceSource
	TermsSeenAt, TermsChangedAt *time.Time
	LastChanges                 []fact.TermsChange
}

// Verdict is the gravest problem, or OK.
func (v *Verification) Verdict() Code {
	if len(v.Problems) == 0 {
		return OK
	}
	return v.Problems[0]
}

// Explanation puts the problems in words.
func (v *Verification) Explanation() string {
	var sentences []string
	for _, problem := range v.Problems {
		sentences = append(sentences, explanations[problem])
	}
	return cmp.Or(strings.Join(sentences, " "), explanations[OK])
}

var wholeNumber = regexp.MustCompile(`^[0-9]{1,78}$`)

// NormalOffer spells an offer as stored ones are spelled.
func NormalOffer(o fact.Offer) (fact.Offer, error) {
	if o.Amount = strings.TrimSpace(o.Amount); o.Amount != "" && !wholeNumber.MatchString(o.Amount) {
		return o, fact.Refuse("amount must be a whole number in the token's smallest unit, as the 402 reply has it: 0.01 USDC is 10000")
	}
	normal := payment.Offers([]payment.Accept{{
		Scheme: o.Scheme, Network: o.Network, Asset: strings.TrimSpace(o.Asset), PayTo: strings.TrimSpace(o.PayTo), Amount: json.RawMessage(o.Amount),
	}})
	if len(normal) == 0 {
		return o, fact.Refuse("the offer is empty, or a part of it is longer than 200 characters")
	}
	return normal[0], nil
}

// Verify judges from the facts dated by asOf, and contacts nobody. e is nil for an unknown service.
func Verify(ctx context.Context, s *store.Store, e *entity.Entity, q Question, asOf, now time.Time) (*Verification, error) {
	if e == nil {
		return &Verification{Problems: []Code{Unknown}}, nil
	}
	v := &Verification{}
	if err := v.loadTerms(ctx, s, e, asOf); err != nil {
		return nil, err
	}
	v.compare(q.Offer)
	checkedAt, offered := e.Window.LastCheckedAt, q.Offer != fact.Offer{}
	if checkedAt != nil {
		v.AgeSeconds = new(int(max(0, now.Sub(*checkedAt).Seconds())))
	}
	older := func(t *time.Time) bool { return q.MaxAge != nil && t != nil && now.Sub(*t) > *q.MaxAge }
	v.note(Failing, e.Window.Health == entity.Failing)
	v.note(Unchecked, e.Window.Health == entity.Unchecked)
	v.note(TooOld, e.Window.Health == entity.Stale || older(checkedAt) || offered && older(v.TermsSeenAt))
	v.note(TermsUnknown, offered && v.TermsSource == nil)
	v.note(TermsUnconfirmed, offered && v.TermsSource != nil && *v.TermsSource != entity.PriceFromProbe)
	return v, nil
}

func (v *Verification) note(problem Code, holds bool) {
	if holds {
		v.Problems = append(v.Problems, problem)
	}
}

// loadTerms takes the service's own last challenge, and a registry's word only without one.
func (v *Verification) loadTerms(ctx context.Context, s *store.Store, e *entity.Entity, asOf time.Time) error {
	if e.Kind != fact.X402Service {
		return nil
	}
	if e.Service.TrackedSince == nil {
		return v.loadListedTerms(ctx, s, e.ID, asOf)
	}
	history, err := s.TermsHistory(ctx, []fact.ID{e.ID}, asOf, 1)
	for _, terms := range history[e.ID] {
		v.Offers, v.TermsSource, v.TermsSeenAt, v.LastChanges = terms.Offers, new(entity.PriceFromProbe), &terms.At, terms.Changes
		if len(terms.Changes) > 0 {
			v.TermsChangedAt = &terms.At
		}
		if price := e.Service.Price; price != nil && price.Source == entity.PriceFromProbe && price.CheckedAt.After(terms.At) {
			v.TermsSeenAt = &price.CheckedAt
		}
	}
	return err
}

func (v *Verification) loadListedTerms(ctx context.Context, s *store.Store, id fact.ID, asOf time.Time) error {
	records, err := s.ListingsAt(ctx, []fact.ID{id}, asOf)
	for _, l := range service.StandingListings(records)[id] {
		if l.Details.Paid != nil && len(l.Details.Paid.Offers) > 0 {
			v.Offers, v.TermsSource, v.TermsSeenAt = l.Details.Paid.Offers, new(entity.PriceFromRegistry), &l.At
			break
		}
	}
	return err
}

// compare narrows the known offers part by part, so that everything must hold of one and the same offer.
func (v *Verification) compare(offer fact.Offer) {
	remaining := v.Offers
	narrow := func(part func(fact.Offer) string) *bool {
		if part(offer) == "" || len(remaining) == 0 {
			return nil
		}
		fitting := slices.DeleteFunc(slices.Clone(remaining), func(known fact.Offer) bool { return part(known) != part(offer) })
		if len(fitting) > 0 {
			remaining = fitting
		}
		return new(len(fitting) > 0)
	}
	differs := func(matches *bool) bool { return matches != nil && !*matches }
	v.NetworkMatches = narrow(func(o fact.Offer) string { return o.Network })
	v.AssetMatches = narrow(func(o fact.Offer) string { return o.Asset })
	scheme := narrow(func(o fact.Offer) string { return o.Scheme })
	v.RecipientMatches = narrow(func(o fact.Offer) string { return o.PayTo })
	if !differs(v.NetworkMatches) && !differs(v.AssetMatches) { // amounts of different tokens do not compare
		v.PriceMatches = narrow(func(o fact.Offer) string { return o.Amount })
	}
	v.note(RecipientMismatch, differs(v.RecipientMatches))
	v.note(NetworkMismatch, differs(v.NetworkMatches))
	v.note(AssetMismatch, differs(v.AssetMatches))
	v.note(SchemeMismatch, differs(scheme))
	v.note(PriceMismatch, differs(v.PriceMatches))
}
