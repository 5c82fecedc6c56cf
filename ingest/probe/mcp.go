package probe

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/domain/tool"
)

const (
	clientName = "modelcontextprotocol/go-sdk"
	// handshakeTime bounds a whole check. Each step of it has probes.timeout.
	handshakeTime = 3 * time.Minute
)

// checkMCP shakes hands over the transport that the listing names, and over the other if no MCP server answers that one.
func (p *Prober) checkMCP(ctx context.Context, check service.Check) Result {
	ctx, stop := context.WithTimeout(ctx, handshakeTime)
	defer stop()
	transport, end := p.policy.Session()
	defer end()
	shake := func(over dialect) Result {
		result := p.tryHandshake(ctx, transport, check, over)
		// Tools that differ from those known count only if a second session lists the same.
		if found := result.Tools; found != nil && check.KnownTools != "" && found.Digest != check.KnownTools {
			if again := p.tryHandshake(ctx, transport, check, over).Tools; again == nil || again.Digest != found.Digest {
				result.Tools = &tool.Listing{Unstable: true}
			}
		}
		return result
	}
	streamable := func() Result {
		newest := shake(discover)
		if settles(newest) {
			return newest
		}
		older := shake(initialize)
		if newest.Reason == service.ReasonUnknownVersion && !older.Passed {
			return newest
		}
		return older
	}
	sse := func() Result { return shake(httpWithSSE) }
	listed, other := streamable, sse
	if check.SSE {
		listed, other = sse, streamable
	}
	result := listed()
	if mayBeOtherTransport(result) {
		// Any paid route answers GET with a challenge, so over the other transport that shows no MCP server.
		if second := other(); second.Passed && second.Reason != service.ReasonPayment {
			return second
		}
	}
	return result
}

// settles tells whether server/discover leaves nothing for initialize to find out. Older servers answer it in every
// way there is: with an error, a web page or silence, or by asking for a sign-in for all but the methods they know.
func settles(r Result) bool {
	return !r.Connected || r.Connection.Protocol != "" || r.Reason == service.ReasonBotWall || r.Reason == service.ReasonThrottled || r.RetryAfter > 0
}

func mayBeOtherTransport(r Result) bool {
	return r.Status != nil && r.Connection.Protocol == "" &&
		slices.Contains([]string{service.ReasonNotMCP, service.ReasonNotFound, service.ReasonTimeout, service.ReasonNeedsHeader}, r.Reason)
}

func (p *Prober) tryHandshake(ctx context.Context, transport http.RoundTripper, check service.Check, over dialect) Result {
	attempt, stop := context.WithCancel(ctx)
	defer stop()
	w := &boundedTransport{next: transport, clock: p.clock, end: attempt}
	found, err := handshake(attempt, &http.Client{Transport: w, CheckRedirect: noRedirects}, check.URL, over, p.settings.Timeout.Value())
	result := w.result()
	if result.Refusal != "" {
		return result
	}
	if over == httpWithSSE {
		result.Verb = http.MethodGet
	}
	c := &fact.ConnectionCheck{Endpoint: check.URL, Version: check.Version, Client: clientName, Protocol: found.protocol, Tools: found.tools}
	result.Connection = c
	if result.Status != nil {
		c.Status = *result.Status
	}
	if err == nil {
		result.Passed, result.NoVerdict, result.Reason, result.Detail = true, false, service.ReasonOK, ""
		result.Tools = found.listing
		c.Outcome, c.Reason = fact.Connected, fact.ToolsListed
		if !found.declaresTools {
			c.Reason = fact.NoTools
		}
		return result
	}
	if errors.Is(err, errOverLimit) || (ctx.Err() != nil && found.protocol != "") {
		result.withhold(service.ReasonOverLimit)
	}
	var signIn string
	w.locked(func() { signIn = signInKind(int(c.Status), w.header) })
	if result.Reason == "" {
		p.judgeRefusal(&result, check, err, signIn != "")
	}
	result.Detail = cmp.Or(result.Detail, err.Error())
	c.Outcome, c.Reason = connectionOutcome(result, signIn)
	return result
}

func noRedirects(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// judgeRefusal judges a server that answered, and did not let the handshake or the listing finish.
func (p *Prober) judgeRefusal(r *Result, check service.Check, err error, wantsSignIn bool) {
	status := int(r.Connection.Status)
	refusal, isRPC := errors.AsType[*jsonrpc.Error](err)
	switch {
	case wantsSignIn:
		r.Passed, r.Reason = true, service.ReasonSignIn
	case status == http.StatusPaymentRequired:
		p.judgeChallenge(r)
		if r.Passed || r.Protocols&^fact.ProtocolX402 != 0 {
			r.Passed, r.NoVerdict, r.Reason = true, false, service.ReasonPayment
		}
	case status == 0, errors.Is(err, context.DeadlineExceeded):
		r.Reason = service.ReasonTimeout
	case status/100 == 3, status/100 == 5, status == http.StatusTooManyRequests:
		r.Reason = statusReason(status)
	case isRPC && refusal.Code == codeUnsupportedVersion, strings.HasPrefix(err.Error(), "unsupported protocol version"): // the SDK's type is not exported
		r.withhold(service.ReasonUnknownVersion)
	case check.NeedsHeader && (r.answered(http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity) || isRPC && status == http.StatusOK):
		r.withhold(service.ReasonNeedsHeader)
	case status == http.StatusForbidden:
		r.Reason = service.ReasonForbidden
	case r.Connection.Protocol != "":
		r.Reason = service.ReasonToolsList
	case status == http.StatusNotFound, status == http.StatusGone:
		r.Reason = service.ReasonNotFound
	default:
		r.Reason = service.ReasonNotMCP
	}
}

// signInKind names the sign-in that a reply asks for. A 403 without a challenge is a block, not a request to sign in.
func signInKind(status int, header http.Header) string {
	challenges := strings.ToLower(strings.Join(header.Values("WWW-Authenticate"), ", "))
	bearer := strings.HasPrefix(challenges, "bearer") || strings.Contains(challenges, ", bearer")
	switch {
	case status != http.StatusUnauthorized && (status != http.StatusForbidden || !bearer):
		return ""
	case bearer && strings.Contains(challenges, "resource_metadata="):
		return "sign-in-oauth"
	case bearer:
		return "sign-in-bearer"
	}
	return "sign-in-other"
}

// connectionOutcome words a probe's verdict as connection checks do.
func connectionOutcome(r Result, signIn string) (fact.ConnectionOutcome, string) {
	switch {
	case r.Reason == service.ReasonSignIn:
		return fact.SignInRequired, signIn
	case r.Passed:
		return fact.PaymentRequired, r.Reason
	case r.NoVerdict:
		return fact.ConnectionUnjudged, r.Reason
	case r.Status == nil && r.Reason != service.ReasonTimeout:
		return fact.ConnectionFailed, "no-response"
	case r.Reason == service.ReasonNotFound:
		return fact.ConnectionFailed, service.ReasonNotMCP
	}
	return fact.ConnectionFailed, r.Reason
}
