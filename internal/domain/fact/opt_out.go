package fact

import "time"

// MaxHostLength is the longest DNS name with a port.
const MaxHostLength = 259

// RuleOptedOut is the rule of a service's schedule while its host has opted out.
const RuleOptedOut = "opted-out"

// OptOut stops all contact with a host from At on, or with Reversed allows it again. The newest counts.
type OptOut struct {
	Host     string
	At       time.Time
	Reversed bool
	Reason   string
	FileURL  string // by which the host agreed; empty if only an administrator can end it
}

// ErrNoHost is the error for text that names no host.
const ErrNoHost = Refusal("give a host name such as api.example.com, or a URL on it")
