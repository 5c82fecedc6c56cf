package entity

import (
	"time"

	"assay/internal/domain/fact"
)

// WindowLength is how far back a window reaches. The view windows_as_of has the same figure.
const WindowLength = 30 * 24 * time.Hour

// Health is a service's state by its last probe.
type Health string

// The states.
const (
	Passing   Health = "PASSING"
	Failing   Health = "FAILING"
	Stale     Health = "STALE"
	Unchecked Health = "UNCHECKED"
	NoVerdict Health = "NO_VERDICT"
)

// Window is a service's checks over 30 days. It does not hold its own end,
// so that it stays true while time passes and nothing enters or leaves it.
type Window struct {
	BeganAt            *time.Time // the first probe or schedule ever
	LastCheckedAt      *time.Time
	Health             Health
	Passed             uint32
	Failed             uint32
	Expected           *uint32
	Missed             *uint32
	PassRate           *float64
	PassRateLowerBound *float64
	LatencyP50Ms       *uint32
	LatencyP95Ms       *uint32
	Interval           fact.Interval // in force at the end; empty with no schedule
	Rule               string
	ChallengeProtocols fact.Protocols // those of the newest payment challenge
	ValidChallengeAt   *time.Time     // the newest payment challenge that passed
}

// SetWindow gives the entity a window. A challenge that passed in it also confirms a probed price as of then.
// That is done when an entity is unpacked, and not when it is derived, so that a probe leaves the stored profile as it is.
func (e *Entity) SetWindow(w *Window) {
	e.Window = w
	if e.Service == nil || e.Service.Price == nil || w.ValidChallengeAt == nil {
		return
	}
	if price := e.Service.Price; price.Source == PriceFromProbe && w.ValidChallengeAt.After(price.CheckedAt) {
		price.CheckedAt = *w.ValidChallengeAt
	}
}

// Start is where the window that ends at end begins, and whether less than all of it was monitored.
func (w *Window) Start(end time.Time) (start time.Time, limited bool) {
	start = end.Add(-WindowLength)
	if w.BeganAt != nil && w.BeganAt.After(start) {
		return *w.BeganAt, true
	}
	return start, w.BeganAt == nil
}
