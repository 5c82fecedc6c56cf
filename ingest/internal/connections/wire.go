package connections

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
)

var (
	errTooLarge  = errors.New("the server's replies are over the limit")
	errTurnedOff = errors.New("the server has turned the check away")
	errElsewhere = errors.New("the server named an endpoint on another host")
)

// observed is what the HTTP replies said, which the SDK's errors do not tell.
type observed struct {
	status      uint16
	signIn      string // the kind of challenge
	retryAfter  string
	tooLarge    bool
	unreachable error // why the last request without a reply got none
}

// wire watches and bounds the requests of one check, and keeps them on one host.
type wire struct {
	next     http.RoundTripper
	deadline context.Context // the SDK sends some requests under a context of its own

	mu       sync.Mutex
	origin   string
	requests int
	bytes    int
	observed
}

func (w *wire) seen() observed {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.observed
}

func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := w.admit(request); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := w.next.RoundTrip(request.WithContext(w.deadline))
	if err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.unreachable = err
		return nil, err
	}
	if request.Method != http.MethodDelete {
		w.note(response)
	}
	response.Body = &meteredBody{response.Body, w}
	return response, nil
}

func (w *wire) admit(request *http.Request) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	origin := request.URL.Scheme + "://" + request.URL.Host
	if w.requests++; w.origin == "" {
		w.origin = origin
	}
	switch {
	case origin != w.origin:
		return errElsewhere
	case w.signIn != "" || w.status == http.StatusTooManyRequests:
		return errTurnedOff
	case w.requests > maxRequests:
		w.tooLarge = true
		return errTooLarge
	}
	return nil
}

func (w *wire) note(response *http.Response) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.status = uint16(response.StatusCode)
	w.signIn = challenge(response)
	if response.StatusCode == http.StatusTooManyRequests {
		w.retryAfter = response.Header.Get("Retry-After")
	}
}

// challenge names the kind of sign-in that a reply asks for. A 403 without a challenge is a block, not a request to sign in.
func challenge(response *http.Response) string {
	header := strings.ToLower(strings.Join(response.Header.Values("WWW-Authenticate"), ", "))
	bearer := strings.HasPrefix(header, "bearer") || strings.Contains(header, ", bearer")
	switch {
	case response.StatusCode != http.StatusUnauthorized && (response.StatusCode != http.StatusForbidden || !bearer):
		return ""
	case bearer && strings.Contains(header, "resource_metadata="):
		return "sign-in-oauth"
	case bearer:
		return "sign-in-bearer"
	}
	return "sign-in-other"
}

type meteredBody struct {
	io.ReadCloser
	wire *wire
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.wire.mu.Lock()
	defer b.wire.mu.Unlock()
	if b.wire.bytes += n; b.wire.bytes > maxReplyBytes {
		b.wire.tooLarge = true
		return 0, errTooLarge
	}
	return n, err
}
