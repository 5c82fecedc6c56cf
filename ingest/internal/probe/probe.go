// Package probe sends one check and judges the reply. No check pays, signs in or follows a redirect.
package probe

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/config"
	"assay/internal/fact"
	"assay/internal/outbound"
	"assay/internal/payment"
	"assay/internal/service"
)

const maxBodyBytes = 256 << 10

// Result is the outcome of a check.
type Result struct {
	fact.Probe
	Refusal    outbound.Refusal // why nothing was sent; then there is no verdict
	Detail     string           // the system's own words for a failure to connect
	Challenge  payment.Challenge
	RetryAfter time.Duration
}

// Prober runs checks. It is safe for concurrent use.
type Prober struct {
	policy    outbound.Policy
	transport http.RoundTripper
	settings  config.Probes
	location  string
	clock     clockwork.Clock
}

// New makes a Prober. The clock dates the checks; latency is always real time.
func New(c *config.Config, clock clockwork.Clock) *Prober {
	policy := c.Monitor.Policy()
	return &Prober{policy: policy, transport: policy.Transport(), settings: c.Probes.WithDefaults(), location: c.Monitor.Location, clock: clock}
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

func (p *Prober) verb(check service.Check) string {
	switch declared := cmp.Or(check.Verb, http.MethodGet); {
	case check.Method == service.MCPReach, declared == http.MethodGet:
		return http.MethodGet
	case declared == http.MethodHead && check.Method == service.X402:
		return http.MethodGet
	case declared == http.MethodHead, declared == http.MethodPost && check.Method == service.X402 && *p.settings.Post:
		return declared
	}
	return ""
}

// Run sends at most one request.
func (p *Prober) Run(ctx context.Context, check service.Check) Result {
	result := Result{Probe: fact.Probe{At: fact.Moment(p.clock.Now()), Location: p.location, Method: check.Method, Verb: p.verb(check)}}
	if refusal := p.Refuses(check); refusal != "" {
		return result.refused(refusal)
	}
	ctx, stop := context.WithTimeout(ctx, p.settings.Timeout.Value())
	defer stop()
	request, err := newRequest(ctx, result.Verb, check)
	if err != nil {
		return result.refused(outbound.Malformed)
	}
	began := time.Now()
	response, err := p.transport.RoundTrip(request)
	if errors.Is(err, outbound.NotPublic) {
		return result.refused(outbound.NotPublic)
	}
	if err != nil {
		result.Reason, result.Detail = connectionReason(err), err.Error()
		return result
	}
	defer func() { _ = response.Body.Close() }()
	result.Status, result.LatencyMs = new(uint16(response.StatusCode)), new(uint32(time.Since(began).Milliseconds())) //nolint:gosec // three digits, and under the time limit
	result.judge(check, response)
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable {
		result.RetryAfter = outbound.RetryAfter(response.Header, p.clock.Now())
	}
	return result
}

func (r Result) refused(refusal outbound.Refusal) Result {
	r.Refusal, r.Reason = refusal, string(refusal)
	return r
}

func newRequest(ctx context.Context, verb string, check service.Check) (*http.Request, error) {
	var body io.Reader
	header := http.Header{"Accept": {"application/json"}}
	if check.Method == service.Availability {
		header.Set("Accept", "*/*")
	}
	if verb == http.MethodPost {
		body = strings.NewReader("{}")
		header.Set("Content-Type", "application/json")
	}
	request, err := http.NewRequestWithContext(ctx, verb, check.URL, body)
	if err == nil {
		request.Header = header
	}
	return request, err
}

func (r *Result) judge(check service.Check, response *http.Response) {
	status := response.StatusCode
	var bodyErr error
	if status == http.StatusPaymentRequired {
		r.Challenge = payment.ReadChallenge(response.Header, func() (body []byte) {
			if check.Method == service.X402 {
				body, bodyErr = io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
			}
			return body
		})
		r.Protocols = r.Challenge.Protocols
	}
	switch check.Method {
	case service.X402:
		r.Passed, r.Reason = judgeX402(status, r.Challenge)
	case service.MCPReach:
		r.Passed, r.Reason = judgeReach(status)
	default:
		r.Passed, r.Reason = judgeAvailability(status, check.Healthy)
	}
	if bodyErr != nil && !r.Passed {
		r.Reason, r.Detail = connectionReason(bodyErr), bodyErr.Error()
	}
}
