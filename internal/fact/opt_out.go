package fact

import "time"

// MaxHostLength is the longest DNS name with a port.
const MaxHostLength = 259

// OptOut stops all contact with a host from At on, or with Reversed allows it again. The newest counts.
type OptOut struct {
	Host     string
	At       time.Time
	Reversed bool
	Reason   string
}
