// Package notice has the rules by which events become an alert's notices: what is told, when, and together with what.
package notice

import (
	"time"

	"assay/internal/domain/fact"
)

// The types of event that are no change of the feed.
const (
	Flapping fact.ChangeType = "FLAPPING"
	Settled  fact.ChangeType = "FLAPPING_ENDED"
	Sample   fact.ChangeType = "TEST"
)

// Event is one thing that happened. It is stored and sent as this JSON, so a field keeps its name for good.
type Event struct {
	Type     fact.ChangeType `json:"type"`
	Entity   fact.ID         `json:"entity,omitempty"`
	At       time.Time       `json:"at"`
	Provider string          `json:"provider,omitempty"`
	Summary  string          `json:"summary"`           // in Assay's own words, with no outside text
	Subject  string          `json:"subject,omitempty"` // such as a tool or a location
	Reason   string          `json:"reason,omitempty"`  // a code
	Since    time.Time       `json:"since,omitzero"`    // the start of the incident that ended
	Values   []Value         `json:"values,omitempty"`
	Link     string          `json:"link,omitempty"`
}

// Value is something that changed. An empty side was not there.
type Value struct {
	Name string `json:"name"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
}

// Notice is the events that are told together.
type Notice struct {
	ID        string    `json:"id"`
	Alert     string    `json:"alert"`
	CreatedAt time.Time `json:"createdAt"`
	Events    []Event   `json:"events"`
	Omitted   int       `json:"omitted,omitempty"` // events that came while too many were waiting
}

// Target is a kind of place that notices go to. An alert has at most one of each.
type Target string

// The targets, spelled as the API spells them.
const (
	Webhook      Target = "WEBHOOK"
	Slack        Target = "SLACK"
	Alertmanager Target = "ALERTMANAGER"
	Shoutrrr     Target = "SHOUTRRR"
)

// Status is how far a delivery has got.
type Status string

// The statuses, spelled as the API spells them.
const (
	Pending   Status = "PENDING"
	Delivered Status = "DELIVERED"
	Failed    Status = "FAILED"
	Dropped   Status = "DROPPED"
)

// Delivery is one notice on its way to one target.
type Delivery struct {
	Notice        Notice
	Target        Target
	Status        Status
	Attempts      uint32
	LastAttemptAt *time.Time
	NextAttemptAt *time.Time
	Outcome       string
}
