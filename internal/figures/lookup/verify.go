package lookup

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/service"
	"assay/internal/domain/tool"
	"assay/internal/platform/outbound"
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
	Unpayable         Code = "UNPAYABLE"
	OptedOut          Code = "OPTED_OUT"
	NoVerdict         Code = "NO_VERDICT"
	RecipientVaries   Code = "RECIPIENT_VARIES"
	Failing           Code = "FAILING"
	Unchecked         Code = "UNCHECKED"
	TooOld            Code = "TOO_OLD"
	TermsUnknown      Code = "TERMS_UNKNOWN"
	TermsUnconfirmed  Code = "TERMS_UNCONFIRMED"
	ToolsChanged      Code = "TOOLS_CHANGED"
	ToolsUnstable     Code = "TOOLS_UNSTABLE"
	ToolsUnknown      Code = "TOOLS_UNKNOWN"
	ToolsUnconfirmed  Code = "TOOLS_UNCONFIRMED"
)

var explanations = map[Code]string{
	OK:                "Its last check passed, and nothing that you gave differs from what we saw. That says nothing of what it delivers once paid.",
	Unknown:           "We know no service at this URL. That is no sign of good or bad.",
	RecipientMismatch: "The recipient is not the one that we last saw.",
	NetworkMismatch:   "We saw no offer on this network.",
	AssetMismatch:     "We saw no offer in this token.",
	SchemeMismatch:    "We saw no offer with this scheme.",
	PriceMismatch:     "The amount is not the one that we last saw.",
	Unpayable:         "We saw this offer, and what is paid to its recipient is lost.",
	OptedOut:          "Its host has opted out of our checks, so we do not know whether it works.",
	NoVerdict:         "Our last check could not judge it, and service.notChecked says why.",
	RecipientVaries:   "It names another recipient on every request, so we cannot confirm this one.",
	Failing:           "Its last check failed.",
	Unchecked:         "It is listed, but we have never checked it at this URL.",
	TooOld:            "What we know is older than you allow, its checks are overdue, or our figures are not being brought up to date.",
	TermsUnknown:      "We have no terms to compare the offer with.",
	TermsUnconfirmed:  "The terms that we compared with are a registry's, and no check of ours has seen them.",
	ToolsChanged:      "Its tools are not the ones that you approved.",
	ToolsUnstable:     "Its last check found other tools than before, and a second listing did not give the same.",
	ToolsUnknown:      "We have no listing of its tools to compare the digest with.",
	ToolsUnconfirmed:  "The tools that we compared with were imported or listed earlier, and its last check did not list them.",
}

// Question is what a caller knows before paying. Empty parts of the offer are not compared.
type Question struct {
	Offer    fact.Offer
	MaxAge   *time.Duration
	Networks *payment.Networks
	// ToolsDigest is the approved digest of a whole listing or of one tool, or empty.
	ToolsDigest string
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

	ToolsMatch  *bool
	ToolChanges []tool.Change // since the approved digest, if it was ever listed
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

// NormalOffer spells an offer as stored ones are spelled.
func NormalOffer(o fact.Offer) (fact.Offer, error) {
	amount, _ := json.Marshal(strings.TrimSpace(o.Amount)) // a string
	normal := payment.Offers([]payment.Accept{{
		Scheme: o.Scheme, Network: o.Network, Asset: strings.TrimSpace(o.Asset), PayTo: strings.TrimSpace(o.PayTo), Amount: amount,
	}})
	if strings.TrimSpace(o.Amount) != "" && (len(normal) == 0 || normal[0].Amount == "") {
		return o, fact.Refuse("amount must be a whole number in the token's smallest unit, as the 402 reply has it: 0.01 USDC is 10000")
	}
	if len(normal) == 0 {
		return o, fact.Refuse("the offer is empty, or a part of it is longer than 200 characters")
	}
	normal[0].Tool = strings.TrimSpace(o.Tool)
	return normal[0], nil
}

// oldestFigures is how long the figures may go without a refresh. Past it, a failure may be stored that they do not show.
const oldestFigures = 5 * time.Minute

// Facts is what a Verifier reads of one service.
type Facts interface {
	ListingsAt(ctx context.Context, ids []fact.ID, times ...time.Time) ([]fact.Listing, error)
	TermsHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]fact.Terms, error)
	LastConnectionChecks(ctx context.Context, ids []fact.ID, t time.Time) ([]fact.ConnectionCheck, error)
	ToolHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]tool.Listing, error)
	ToolDefinitions(ctx context.Context, digests []string) (tool.Definitions, error)
}

// OptOuts lists the opt-outs in force.
type OptOuts interface {
	OptOutsAt(ctx context.Context, t time.Time) ([]fact.OptOut, error)
}

// Verifier answers whether a service is as it is offered.
type Verifier struct {
	Facts   Facts
	OptOuts OptOuts
}

// Verify judges from the facts dated by asOf and the opt-outs in force now, and contacts nobody. e is nil for an unknown service.
func (s Verifier) Verify(ctx context.Context, e *entity.Entity, q Question, asOf, now time.Time) (*Verification, error) {
	if e == nil {
		return &Verification{Problems: []Code{Unknown}}, nil
	}
	v := &Verification{}
	networks := cmp.Or(q.Networks, payment.Builtin)
	if err := v.loadTerms(ctx, s.Facts, e, asOf); err != nil {
		return nil, err
	}
	optOuts, err := s.OptOuts.OptOutsAt(ctx, now.Add(fact.MaxLead))
	if err != nil {
		return nil, err
	}
	handshake, err := lastHandshake(ctx, s.Facts, e, asOf)
	if err != nil {
		return nil, err
	}
	if err := v.compareTools(ctx, s.Facts, e, q.ToolsDigest, asOf); err != nil {
		return nil, err
	}
	moved := e.Outgrew("", handshake.Endpoint)
	v.Offers = networks.Canonical(v.Offers)
	fitting := v.compare(networks.Canonical([]fact.Offer{q.Offer})[0])
	checkedAt := e.Window.LastCheckedAt
	offered := q.Offer != fact.Offer{}
	health := e.Window.Health
	if checkedAt != nil {
		v.AgeSeconds = new(int(max(0, now.Sub(*checkedAt).Seconds())))
	}
	older := func(t *time.Time) bool { return q.MaxAge != nil && t != nil && now.Sub(*t) > *q.MaxAge }
	host := outbound.Host(e.Service.Endpoint)
	v.note(Unpayable, offered && networks.FlawOf(fitting...) == payment.BurnAddress)
	v.note(ToolsChanged, v.ToolsMatch != nil && !*v.ToolsMatch)
	v.note(ToolsUnstable, v.ToolsMatch != nil && e.Tools.Unstable)
	v.note(Failing, health == entity.Failing)
	v.note(OptedOut, slices.ContainsFunc(optOuts, func(o fact.OptOut) bool { return o.Host == host }))
	v.note(NoVerdict, health == entity.NoVerdict)
	v.note(Unchecked, health == entity.Unchecked || moved)
	v.note(TooOld, health == entity.Stale || now.Sub(asOf) > oldestFigures || older(checkedAt) || offered && older(v.TermsSeenAt))
	v.note(TermsUnknown, offered && len(fitting) == 0)
	v.note(TermsUnconfirmed, offered && v.TermsSource != nil && *v.TermsSource != entity.PriceFromProbe)
	v.note(RecipientVaries, q.Offer.PayTo != "" && v.RecipientMatches == nil && len(fitting) > 0)
	v.note(ToolsUnknown, q.ToolsDigest != "" && v.ToolsMatch == nil)
	v.note(ToolsUnconfirmed, v.ToolsMatch != nil && (e.Tools.Source != fact.SourceConnectionCheck || handshake.Outcome != fact.Connected))
	return v, nil
}

// lastHandshake is empty for a service that has had none.
func lastHandshake(ctx context.Context, facts Facts, e *entity.Entity, asOf time.Time) (fact.ConnectionCheck, error) {
	if e.Kind != fact.MCPServer {
		return fact.ConnectionCheck{}, nil
	}
	last, err := facts.LastConnectionChecks(ctx, []fact.ID{e.ID}, asOf)
	if len(last) == 0 {
		return fact.ConnectionCheck{}, err
	}
	return last[0], err
}

func (v *Verification) note(problem Code, holds bool) {
	if holds {
		v.Problems = append(v.Problems, problem)
	}
}

func (v *Verification) loadTerms(ctx context.Context, facts Facts, e *entity.Entity, asOf time.Time) error {
	if e.Kind != fact.X402Service {
		return nil
	}
	records, err := facts.ListingsAt(ctx, []fact.ID{e.ID}, asOf)
	if err != nil {
		return err
	}
	history, err := facts.TermsHistory(ctx, []fact.ID{e.ID}, asOf, 1)
	if err != nil {
		return err
	}
	var probed service.StatedTerms
	for _, last := range history[e.ID] {
		probed = service.StatedTerms{Offers: last.Offers, Source: entity.PriceFromProbe, At: last.At}
		if confirmed := e.Window.ValidChallengeAt; confirmed != nil && confirmed.After(last.At) {
			probed.At = *confirmed
		}
		if len(last.Changes) > 0 {
			v.LastChanges, v.TermsChangedAt = last.Changes, &last.At
		}
	}
	if terms := service.TermsInForce(service.StandingListings(records)[e.ID], probed, e.Window); terms.Source != "" {
		v.Offers = terms.Offers
		v.TermsSource = &terms.Source
		v.TermsSeenAt = &terms.At
	}
	return nil
}

// compare narrows the known offers part by part, so that everything must hold of one and the same offer. It returns those that are left.
func (v *Verification) compare(offer fact.Offer) (remaining []fact.Offer) {
	remaining = slices.DeleteFunc(slices.Clone(v.Offers), func(o fact.Offer) bool { return offer.Tool != "" && o.Tool != "" && o.Tool != offer.Tool })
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
	if !slices.ContainsFunc(remaining, func(o fact.Offer) bool { return o.PayToVaries }) {
		v.RecipientMatches = narrow(func(o fact.Offer) string { return o.PayTo })
	}
	if !differs(v.NetworkMatches) && !differs(v.AssetMatches) { // amounts of different tokens do not compare
		v.PriceMatches = narrow(func(o fact.Offer) string { return o.Amount })
	}
	v.note(RecipientMismatch, differs(v.RecipientMatches))
	v.note(NetworkMismatch, differs(v.NetworkMatches))
	v.note(AssetMismatch, differs(v.AssetMatches))
	v.note(SchemeMismatch, differs(scheme))
	v.note(PriceMismatch, differs(v.PriceMatches))
	return remaining
}
