package fact

import "time"

// Reading is one value of a signal. Its key is entity, signal and time.
type Reading struct {
	Entity ID
	At     time.Time
	Signal string
	Value  float64
}
