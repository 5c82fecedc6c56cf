// Package optout lets a host stop its checks, on its own word or an administrator's.
package optout

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
)

// NotAgreed is the error for a host that was asked, and does not serve the file.
type NotAgreed struct{ URL, Answer string }

func (n *NotAgreed) Error() string {
	return fmt.Sprintf("the host has not agreed: %s must answer 200 with the text %q, and %s", n.URL, agreement, n.Answer)
}

// Queued is the error for a host that cannot be asked yet. A worker will ask it.
type Queued struct{ Until time.Time }

func (q *Queued) Error() string {
	return "the host has had all the requests that it may get for now: it will be asked soon after " +
		q.Until.UTC().Format(time.RFC3339) + ", and opted out if it agrees, so there is no need to send this again"
}

func parseHost(hostOrURL string) (string, error) {
	switch host := outbound.Host(strings.TrimSpace(hostOrURL)); {
	case host == "" || len(host) > fact.MaxHostLength:
		return "", fact.ErrNoHost
	case strings.Contains(host, "*") || strings.HasPrefix(host, "."):
		return "", fact.Refusal("a wildcard names no host: each subdomain opts out by itself")
	default:
		return host, nil
	}
}

// Impose opts a host out on an administrator's word. Only End ends that.
func (s Service) Impose(ctx context.Context, hostOrURL, reason string) (fact.OptOut, error) {
	host, err := parseHost(hostOrURL)
	if err != nil {
		return fact.OptOut{}, err
	}
	return s.record(ctx, fact.OptOut{Host: host, Reason: reason})
}

// End lets a host be checked again. It takes any name, so that an opt-out of a wildcard can be ended too.
func (s Service) End(ctx context.Context, hostOrURL, reason string) error {
	_, err := s.record(ctx, fact.OptOut{Host: outbound.Host(strings.TrimSpace(hostOrURL)), Reason: reason, Reversed: true})
	return err
}

// Request opts a listed host out if it agrees. An opt-out that is in force stays as it is, and its host is not asked.
// The error may be a fact.Refusal, a *NotAgreed or a *Queued.
func (s Service) Request(ctx context.Context, hostOrURL, reason string) (fact.OptOut, error) {
	host, err := parseHost(hostOrURL)
	if err != nil {
		return fact.OptOut{}, err
	}
	if inForce, found, err := s.inForce(ctx, host); err != nil || found {
		return inForce, err
	}
	fileURL, err := s.fileURL(host)
	if err != nil {
		return fact.OptOut{}, err
	}
	if err := s.requireChecking(ctx, fileURL); err != nil {
		return fact.OptOut{}, err
	}
	if err := s.Gate.Admit(ctx, host); err != nil {
		return fact.OptOut{}, s.queueIfBusy(ctx, host, reason, err)
	}
	return s.confirm(ctx, fact.OptOut{Host: host, Reason: reason, FileURL: fileURL})
}

// requireChecking keeps a visitor from making an installation that checks nothing contact the outside.
// An API process may not be configured as its workers are, so their probes count too.
func (s Service) requireChecking(ctx context.Context, fileURL string) error {
	if u, err := url.Parse(fileURL); s.Config.ProbesOn() || err == nil && outbound.IsLoopback(u.Hostname()) {
		return nil
	}
	checking, err := s.Facts.ProbedSince(ctx, s.Clock.Now().AddDate(0, 0, -7))
	if err == nil && !checking {
		return fact.Refusal("this installation checks no host, so there is nothing to opt out of")
	}
	return err
}

// confirm asks the host, for which a turn has been taken.
func (s Service) confirm(ctx context.Context, request fact.OptOut) (fact.OptOut, error) {
	if reply := s.ask(ctx, request.Host, request.FileURL); reply.answer != agrees {
		return fact.OptOut{}, &NotAgreed{URL: request.FileURL, Answer: reply.described}
	}
	return s.record(ctx, request)
}

func (s Service) inForce(ctx context.Context, host string) (fact.OptOut, bool, error) {
	all, err := s.OptOuts.OptOutsAt(ctx, s.Clock.Now().Add(fact.MaxLead))
	if i := slices.IndexFunc(all, func(o fact.OptOut) bool { return o.Host == host }); i >= 0 {
		return all[i], true, err
	}
	return fact.OptOut{}, false, err
}

func (s Service) record(ctx context.Context, event fact.OptOut) (fact.OptOut, error) {
	event, err := s.Gate.RecordEvent(ctx, event)
	if err != nil {
		return event, err
	}
	entities, err := s.Figures.CurrentEntities()
	if err != nil {
		return event, err
	}
	if event.Reversed {
		return event, s.resumeSchedules(ctx, servicesOn(entities, event.Host))
	}
	return event, s.stopSchedules(ctx, servicesOn(entities, event.Host), event.At)
}
