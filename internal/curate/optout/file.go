package optout

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
)

const (
	filePath     = "/.well-known/assay-opt-out"
	agreement    = "opt-out"
	maxFileBytes = 1024
	askTimeout   = 10 * time.Second
)

// fileURL is on a listed origin of the host, and the plain HTTPS one if that is listed: anyone can list another port.
func (s Service) fileURL(host string) (string, error) {
	entities, err := s.Figures.CurrentEntities()
	if err != nil {
		return "", err
	}
	services, found := servicesOn(entities, host), ""
	if len(services) == 0 {
		return "", fact.Refuse("no listed service is on %.300q: give the host of a service's endpoint, or write to the operator", host)
	}
	for _, e := range services {
		endpoint, err := url.Parse(e.Service.Endpoint)
		if err != nil {
			continue
		}
		file := (&url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host, Path: filePath}).String()
		plain := endpoint.Scheme == "https" && (endpoint.Port() == "" || endpoint.Port() == "443")
		if s.Config.Monitor.Policy().Refuses(file) == "" && (found == "" || plain) {
			found = file
		}
	}
	if only := s.Config.Probes.OnlyHosts; found == "" || only != nil && !slices.Contains(only, host) {
		return "", fact.Refuse("this monitor never contacts %.300q, so it cannot ask it either", host)
	}
	return found, nil
}

// answer is what a reply says of the file.
type answer int

const (
	unknown  answer = iota // no reply, or one that a fault or a firewall would give
	agrees                 // the file is there
	notFound               // the host says that it is not
	other                  // something else is served at its address
)

type reply struct {
	answer    answer
	described string // never the host's own text, since any visitor reads it
}

// ask follows no redirect: only the host itself can agree.
func (s Service) ask(ctx context.Context, host, fileURL string) reply {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	silent := reply{unknown, "it could not be reached"}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fileURL, http.NoBody)
	if err != nil {
		return silent
	}
	response, err := s.Config.Monitor.Policy().Transport().RoundTrip(request)
	if err != nil {
		return silent
	}
	defer func() { _ = response.Body.Close() }()
	status := fmt.Sprintf("it answered %d", response.StatusCode)
	switch code := response.StatusCode; {
	case code == http.StatusNotFound || code == http.StatusGone:
		return reply{notFound, status}
	case code == http.StatusForbidden || code == http.StatusTooManyRequests || code >= http.StatusInternalServerError:
		_ = s.Gate.Hold(ctx, host, outbound.RetryAfter(response.Header, s.Clock.Now())) // the host limit still binds if this fails
		return reply{unknown, status}
	case code != http.StatusOK:
		return reply{other, status}
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(response.Body, maxFileBytes), unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return silent
	case strings.EqualFold(strings.TrimSpace(string(text)), agreement):
		return reply{answer: agrees}
	}
	return reply{other, "it has another text"}
}
