// Package probe runs one check and judges it. No check pays, signs in or calls a tool.
package probe

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/service"
	"assay/internal/domain/tool"
	"assay/internal/platform/outbound"
)

// Result is the outcome of a check.
type Result struct {
	fact.Probe
	Refusal    outbound.Refusal // why nothing was sent
	NoVerdict  bool             // the reply could not be judged, and Reason says why
	Detail     string           // the system's own words for a failure
	Challenge  payment.Challenge
	Connection *fact.ConnectionCheck // of an MCP check that was sent
	Tools      *tool.Listing         // of an MCP check that listed them all; it lacks only its entity
	RetryAfter time.Duration
	Connected  bool // a connection was made, whatever came over it

	CertificateExpiry time.Time // zero without TLS
}

// Judged tells whether the check passed or failed.
func (r Result) Judged() bool {
	return r.Refusal == "" && !r.NoVerdict && r.Reason != service.ReasonMonitor
}

// Silent tells whether nothing at all came back, as would also happen if the monitor were cut off.
func (r Result) Silent() bool {
	return r.Status == nil && (r.Reason == service.ReasonDNS || r.Reason == service.ReasonTimeout || r.Reason == service.ReasonUnreachable)
}

// Prober runs checks. It is safe for concurrent use.
type Prober struct {
	policy    outbound.Policy
	transport http.RoundTripper
	settings  config.Probes
	networks  *payment.Networks
	location  string
	clock     clockwork.Clock
}

// New makes a Prober. The clock dates the checks; latency is always real time.
func New(c *config.Config, clock clockwork.Clock) *Prober {
	policy := c.Monitor.Policy()
	return &Prober{
		policy: policy, transport: policy.Transport(), settings: c.Probes.WithDefaults(), networks: c.Payments.Known(),
		location: c.Monitor.Location, clock: clock,
	}
}

// Refuses tells why a check would not be sent, as far as that shows without a look-up, or "".
func (p *Prober) Refuses(check service.Check) outbound.Refusal {
	if refusal := p.policy.Refuses(check.URL); refusal != "" {
		return refusal
	}
	if p.verb(check) == "" {
		return outbound.VerbNotSent
	}
	return ""
}

// verb is the HTTP method of the check's first request, or "" if it is one that is never sent.
func (p *Prober) verb(check service.Check) string {
	switch declared := cmp.Or(check.Verb, http.MethodGet); {
	case check.Method == service.MCP:
		return http.MethodPost
	case declared == http.MethodGet, declared == http.MethodHead && check.Method == service.X402:
		return http.MethodGet
	case declared == http.MethodHead, declared == http.MethodPost && check.Method == service.X402 && *p.settings.Post:
		return declared
	}
	return ""
}

// Run makes the check.
func (p *Prober) Run(ctx context.Context, check service.Check) Result {
	at := fact.Moment(p.clock.Now())
	var result Result
	switch refusal := p.Refuses(check); {
	case refusal != "":
		result = refused(refusal)
	case check.Method == service.MCP:
		result = p.checkMCP(ctx, check)
	case check.Method == service.X402:
		result = p.checkX402(ctx, check)
	default:
		result = p.checkAvailability(ctx, check)
	}
	result.At, result.Location, result.Method, result.Verb = at, p.location, check.Method, cmp.Or(result.Verb, p.verb(check))
	if result.Connection != nil {
		result.Connection.At = at
	}
	if l := result.Tools; l != nil {
		l.At, l.Source, l.Version = at, fact.SourceConnectionCheck, check.Version
	}
	return result
}

func refused(refusal outbound.Refusal) Result {
	return Result{Refusal: refusal, Probe: fact.Probe{Reason: string(refusal)}}
}

func (r *Result) withhold(reason string) { r.Passed, r.NoVerdict, r.Reason = false, true, reason }
