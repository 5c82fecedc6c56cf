// Package targets sends notices: to webhooks, Slack, Alertmanager and the services of shoutrrr.
// A target's address is a secret, so no outcome or error holds it.
package targets

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
	"assay/internal/platform/outbound"
)

const (
	timeout       = 15 * time.Second
	maxReplyBytes = 64 << 10
)

// Outcome is how one attempt went.
type Outcome struct {
	Accepted   bool
	Gone       bool // the target asks to be turned off
	RetryAfter time.Duration
	Text       string
}

// Sender tries once to deliver a notice.
type Sender interface {
	Send(context.Context, notice.Notice) Outcome
}

// Target is one of an alert's targets.
type Target struct {
	Kind notice.Target
	Sender
}

// Of lists the targets of the configuration's alert with an index. Its secrets must have been checked. It sends nothing.
func Of(c *config.Config, index int, clock clockwork.Clock) ([]Target, error) {
	a, policy := c.Alerts[index], c.Monitor.OwnPolicy()
	var all []Target
	if w := a.Webhook; w != nil {
		all = append(all, Target{notice.Webhook, webhook{NewEndpoint(w.Value(), policy, clock), w.Secrets()}})
	}
	if a.Slack != nil {
		all = append(all, Target{notice.Slack, slack{NewEndpoint(a.Slack.Value(), policy, clock)}})
	}
	if m := a.Alertmanager; m != nil {
		withHeaders := policy
		withHeaders.Header = m.HeadersEnv.Value()
		all = append(all, Target{notice.Alertmanager, alertmanager{NewEndpoint(alertsURL(m.Value()), withHeaders, clock)}})
	}
	if a.Shoutrrr != nil {
		sender, err := newShoutrrr(a.Shoutrrr.Value(), policy)
		if err != nil {
			return nil, c.Fault(fmt.Sprintf("alerts[%d].shoutrrr", index), "%v", err)
		}
		all = append(all, Target{notice.Shoutrrr, sender})
	}
	return all, nil
}

// Endpoint is a URL that is reached within the address rule, and without following redirects.
type Endpoint struct {
	url       string
	transport http.RoundTripper
	clock     clockwork.Clock
}

// NewEndpoint sends nothing.
func NewEndpoint(url string, policy outbound.Policy, clock clockwork.Clock) Endpoint {
	policy.UserAgent = "Assay (alerts)"
	return Endpoint{url, policy.Transport(), clock}
}

// Get requests the URL.
func (e Endpoint) Get(ctx context.Context) Outcome { return e.request(ctx, http.MethodGet, nil, nil) }

func (e Endpoint) post(ctx context.Context, body []byte, header http.Header) Outcome {
	all := http.Header{"Content-Type": {"application/json"}}
	maps.Copy(all, header)
	return e.request(ctx, http.MethodPost, body, all)
}

func (e Endpoint) request(ctx context.Context, method string, body []byte, header http.Header) Outcome {
	ctx, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	request, err := http.NewRequestWithContext(ctx, method, e.url, bytes.NewReader(body))
	if err != nil {
		return Outcome{Text: outbound.Malformed.Error()}
	}
	maps.Copy(request.Header, header)
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return Outcome{Text: failureText(err, e.url)}
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, maxReplyBytes)) // it is not kept, since it may repeat the address
	return Outcome{
		Accepted: response.StatusCode/100 == 2, Gone: response.StatusCode == http.StatusGone, RetryAfter: outbound.RetryAfter(response.Header, e.clock.Now()),
		Text: strings.TrimSpace(fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))),
	}
}

// failureText words an error without any part of the address.
func failureText(err error, address string) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host's name could not be resolved: " + lookup.Err
	}
	switch dial, failed := errors.AsType[*net.OpError](err); {
	case errors.Is(err, outbound.NotPublic):
		return outbound.NotPublic.Error() + ", and monitor.allow_networks does not list it"
	case errors.Is(err, context.DeadlineExceeded):
		return "no reply within " + timeout.String()
	case failed:
		return dial.Err.Error()
	}
	return fact.Clip(redact(err.Error(), address), fact.MaxLabelLength)
}

// redact takes every part of an address out of a text, however short a password may be.
func redact(text, address string) string {
	_, rest, _ := strings.Cut(address, "://")
	secrets := map[string]bool{}
	unescaped, _ := url.QueryUnescape(rest) // empty if it is malformed
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n\"'`()[]{}<>,;:/@?&=#", r) }
	for _, part := range strings.FieldsFunc(rest+" "+unescaped, isSeparator) {
		secrets[part] = true
		if len(part) >= 8 { // a library may join a token to other text
			text = strings.ReplaceAll(text, part, "…")
		}
	}
	var shown strings.Builder
	for text != "" {
		end := strings.IndexFunc(text+" ", isSeparator)
		word := text[:max(end, 1)]
		text = text[len(word):]
		if secrets[word] {
			word = "…"
		}
		shown.WriteString(word)
	}
	return shown.String()
}

func encode[T any](value T) []byte {
	text, _ := json.Marshal(value) // only texts, numbers and times
	return text
}

// heading is the first line of a notice for people. An alert's name has only letters, digits and marks that are no markup.
func heading(n notice.Notice) string {
	text := "Assay alert " + n.Alert
	if len(n.Events) > 1 {
		text += fmt.Sprintf(": %d events", len(n.Events))
	}
	if n.Omitted > 0 {
		text += fmt.Sprintf(" (%d more were left out, because too many were waiting)", n.Omitted)
	}
	return text
}

// shownTime is a time for people.
func shownTime(t time.Time) string { return t.UTC().Format("2 Jan 15:04:05 UTC") }
