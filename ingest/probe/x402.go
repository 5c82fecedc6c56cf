package probe

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/service"
)

const emptyBody = "{}"

// checkX402 sends up to four unpaid requests: the declared one, POST for a route that may take nothing else,
// the listing's example for one that checks its input first, and a repeat if the recipient is new.
func (p *Prober) checkX402(ctx context.Context, check service.Check) Result {
	r := request{verb: p.verb(check), url: check.URL, accept: "application/json"}
	if r.verb == http.MethodPost {
		r.body = emptyBody
	}
	result := p.send(ctx, r)
	if check.Verb == "" && result.answered(http.StatusNotFound, http.StatusMethodNotAllowed) && *p.settings.Post {
		r.verb, r.body = http.MethodPost, emptyBody
		if posted := p.send(ctx, r); posted.Status != nil && !posted.answered(http.StatusMethodNotAllowed, http.StatusNotImplemented) {
			result = posted
		}
	}
	if result.answered(http.StatusBadRequest, http.StatusUnprocessableEntity) && *p.settings.Examples {
		if example := r.with(check.Example); example != r {
			r = example
			result = p.send(ctx, r)
		}
	}
	switch {
	case result.Reason != "":
	case result.answered(http.StatusBadRequest, http.StatusUnprocessableEntity):
		result.withhold(service.ReasonNeedsInput)
	case check.Verb == "" && result.answered(http.StatusMethodNotAllowed) && !*p.settings.Post:
		result.withhold(service.ReasonNeedsPost)
	default:
		p.judgeChallenge(&result)
	}
	if result.Passed && payment.NewRecipient(result.Challenge.Offers, check.Terms) {
		result.Challenge.Offers = p.confirmRecipients(ctx, r, result.Challenge.Offers, check.Terms)
	}
	return result
}

// answered tells whether the service itself replied with one of the statuses.
func (r Result) answered(statuses ...uint16) bool {
	return r.Reason == "" && r.Status != nil && slices.Contains(statuses, *r.Status)
}

// with adds the example's input. What the URL already states stays.
func (r request) with(example fact.Example) request {
	if r.verb == http.MethodPost {
		r.body = cmp.Or(example.Body, r.body)
	}
	query, _ := url.ParseQuery(example.Query) // written by url.Values
	if u, err := url.Parse(r.url); err == nil && len(query) > 0 {
		maps.Copy(query, u.Query())
		u.RawQuery = query.Encode()
		r.url = u.String()
	}
	return r
}

// confirmRecipients asks again, to tell a recipient that has changed from one that differs on every request.
// Without a second challenge, a recipient that is known to vary is taken to do so still.
func (p *Prober) confirmRecipients(ctx context.Context, r request, offers, known []fact.Offer) []fact.Offer {
	second := p.send(ctx, r).Challenge.Offers
	if len(second) == 0 {
		second = slices.DeleteFunc(slices.Clone(known), func(o fact.Offer) bool { return !o.PayToVaries })
	}
	return payment.MarkVarying(offers, second)
}

func (p *Prober) judgeChallenge(r *Result) {
	r.Challenge.Offers = p.networks.Canonical(r.Challenge.Offers)
	status, flaw := int(*r.Status), p.networks.FlawOf(r.Challenge.Offers...)
	switch {
	case status/100 == 2:
		r.Reason = service.ReasonNoPaywall
	case status != http.StatusPaymentRequired:
		r.Reason = statusReason(status)
	case r.Protocols == 0:
		r.Reason = service.ReasonNoChallenge
	case r.Protocols&fact.ProtocolX402 == 0:
		r.Reason = service.ReasonOtherProtocol
	case flaw == payment.UnknownNetwork:
		r.withhold(string(flaw))
	case flaw != "" && len(r.Challenge.Offers) == payment.MaxOffers:
		r.withhold(service.ReasonOverLimit)
	case flaw != "":
		r.Reason = string(flaw)
	case r.Challenge.Warning != "":
		r.Passed, r.Reason = true, service.ReasonBadHeader
	default:
		r.Passed, r.Reason = true, service.ReasonOK
	}
}
