package probe

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/domain/payment"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

// Limits of one exchange. Past them there is no verdict.
const (
	maxRequests       = 1200
	maxReplyBytes     = 16 << 20 // of all replies together
	maxChallengeBytes = 1 << 20
)

var (
	errOverLimit = errors.New("the server's replies are over the limit")
	errElsewhere = errors.New("the server named an endpoint on another host")
)

// boundedTransport carries the requests of one exchange. It bounds them, keeps them on one host, follows a redirect
// that only adds or drops the last slash, and notes what the replies said, which the MCP SDK's errors do not tell.
type boundedTransport struct {
	next  http.RoundTripper
	clock clockwork.Clock
	end   context.Context // the SDK sends some requests under a context of its own

	mu              sync.Mutex
	origin          string
	moved           map[string]*url.URL
	requests, bytes int
	seen            Result
	header          http.Header // of the last reply
	failure         error       // why the last request got no whole reply
	overLimit       bool
}

func (w *boundedTransport) locked(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(w.end, cancel)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		w.locked(func() { w.seen.Connected = true })
	}})
	began := time.Now()
	response, err := w.follow(request.Clone(ctx))
	if err != nil {
		w.locked(func() { w.failure = errors.Join(err, context.Cause(request.Context()), w.end.Err()) })
		return nil, err
	}
	response.Body = &meteredBody{response.Body, w}
	if request.Method != http.MethodDelete {
		w.note(response, time.Since(began))
	}
	return response, nil
}

func (w *boundedTransport) follow(request *http.Request) (*http.Response, error) {
	asked := request.URL.String()
	if err := w.admit(request); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := w.next.RoundTrip(request)
	if err != nil || request.URL.String() != asked {
		return response, err
	}
	target := slashRedirect(request.URL, response)
	if target == nil {
		return response, nil
	}
	_ = response.Body.Close()
	w.locked(func() { w.moved[asked] = target })
	again := request.Clone(request.Context())
	again.URL = target
	if request.GetBody != nil {
		again.Body, err = request.GetBody()
		if err != nil {
			return nil, err
		}
	}
	return w.next.RoundTrip(again)
}

// admit also sends the request straight to where an earlier one was redirected.
func (w *boundedTransport) admit(request *http.Request) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	origin := request.URL.Scheme + "://" + request.URL.Host
	if w.requests == 0 {
		w.origin, w.moved = origin, map[string]*url.URL{}
	}
	w.requests++
	switch {
	case origin != w.origin:
		return errElsewhere
	case w.requests > maxRequests:
		w.overLimit = true
		return errOverLimit
	}
	if target := w.moved[request.URL.String()]; target != nil {
		request.URL = target
	}
	return nil
}

// slashRedirect is where a 307 or 308 leads, if that is the same URL with or without its last slash.
func slashRedirect(from *url.URL, response *http.Response) *url.URL {
	if response.StatusCode != http.StatusTemporaryRedirect && response.StatusCode != http.StatusPermanentRedirect {
		return nil
	}
	to, err := from.Parse(response.Header.Get("Location"))
	if err != nil || to.User != nil || to.Scheme != from.Scheme || !strings.EqualFold(to.Host, from.Host) || to.RawQuery != from.RawQuery {
		return nil
	}
	if to.Path != from.Path+"/" && to.Path+"/" != from.Path {
		return nil
	}
	return to
}

// note keeps the first reply's latency, which includes DNS and TLS, and the last one's status.
func (w *boundedTransport) note(response *http.Response, took time.Duration) {
	var challenge payment.Challenge
	var readErr error
	if response.StatusCode == http.StatusPaymentRequired {
		challenge = payment.ReadChallenge(response.Header, func() (body []byte) {
			body, readErr = io.ReadAll(io.LimitReader(response.Body, maxChallengeBytes))
			if len(body) == maxChallengeBytes {
				readErr = errOverLimit
			}
			return body
		})
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seen.LatencyMs == nil {
		w.seen.LatencyMs = new(uint32(took.Milliseconds())) //nolint:gosec // under the time limit
	}
	w.seen.CertificateExpiry = firstExpiry(response.TLS)
	w.seen.Status = new(uint16(response.StatusCode)) //nolint:gosec // three digits
	w.header, w.failure, w.seen.Challenge, w.seen.Protocols = response.Header, readErr, challenge, challenge.Protocols
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable {
		w.seen.RetryAfter = outbound.RetryAfter(response.Header, w.clock.Now())
	}
}

// result has a reason only if the exchange itself settles it: it broke off, went past a limit, or met a bot wall.
func (w *boundedTransport) result() Result {
	w.mu.Lock()
	defer w.mu.Unlock()
	result := w.seen
	switch {
	case errors.Is(w.failure, outbound.NotPublic):
		return refused(outbound.NotPublic)
	case result.Status != nil && isBotWall(int(*result.Status), w.header):
		result.withhold(service.ReasonBotWall)
	case w.overLimit, w.failure != nil && isOverLimit(w.failure):
		result.withhold(service.ReasonOverLimit)
	case errors.Is(w.failure, errElsewhere):
		result.Reason, result.Detail = service.ReasonRedirect, errElsewhere.Error()
	case w.failure != nil:
		result.Reason = connectionReason(w.failure)
		result.Detail, _, _ = strings.Cut(w.failure.Error(), "\n")
	}
	return result
}

type meteredBody struct {
	io.ReadCloser
	transport *boundedTransport
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.transport.mu.Lock()
	defer b.transport.mu.Unlock()
	b.transport.bytes += n
	if b.transport.bytes > maxReplyBytes {
		b.transport.overLimit = true
		return 0, errOverLimit
	}
	return n, err
}
