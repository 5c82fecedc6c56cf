package fact

import "time"

// Presence is a service's standing in one x402 list, stored whenever it differs. Its key is entity, source and time.
type Presence struct {
	Entity ID
	At     time.Time
	Source Source
	// LastSeenAt is set once a complete pass has not found the service.
	LastSeenAt *time.Time
	// The list's own figures for 30 days; nil where it has none.
	Calls, Payers *uint32
}
