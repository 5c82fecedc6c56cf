package probe

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

// request is a check's one HTTP request. A body is JSON.
type request struct{ verb, url, accept, body string }

// send returns a Result without a reason if there is a reply left to judge.
func (p *Prober) send(ctx context.Context, r request) Result {
	ctx, stop := context.WithTimeout(ctx, p.settings.Timeout.Value())
	defer stop()
	sent, err := http.NewRequestWithContext(ctx, r.verb, r.url, strings.NewReader(r.body))
	if err != nil {
		return refused(outbound.Malformed)
	}
	sent.Header.Set("Accept", r.accept)
	if r.body != "" {
		sent.Header.Set("Content-Type", "application/json")
	}
	w := &boundedTransport{next: p.transport, clock: p.clock, end: ctx}
	if response, err := w.RoundTrip(sent); err == nil {
		_ = response.Body.Close()
	}
	result := w.result()
	result.Verb = r.verb
	return result
}

func (p *Prober) checkAvailability(ctx context.Context, check service.Check) Result {
	result := p.send(ctx, request{verb: p.verb(check), url: check.URL, accept: "*/*"})
	if result.Status == nil || result.NoVerdict {
		return result
	}
	status := int(*result.Status)
	result.Reason = statusReason(status)
	if slices.Contains(check.Healthy, status) || (len(check.Healthy) == 0 && status/100 == 2) {
		result.Passed, result.Reason, result.Detail = true, service.ReasonOK, ""
	}
	return result
}

// Answers tells whether any HTTP reply comes from the URL's host.
func (p *Prober) Answers(ctx context.Context, url string) bool {
	return p.policy.Refuses(url) == "" && p.send(ctx, request{verb: http.MethodHead, url: url, accept: "*/*"}).Status != nil
}
