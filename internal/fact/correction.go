package fact

import "time"

// Amendment is what a correction does to the facts that it names, and why.
type Amendment struct {
	Retract bool // withdraw the fact instead of replacing its values
	Reason  string
}

// Correction is a record beside an original fact. The newest one under a key is used at every moment.
type Correction struct {
	Amendment
	Entity      ID
	At          time.Time // of the original
	Fact        string    // the type of the original, such as "probe"
	KeyParts    []string  // the rest of the original's key
	Replacement string    // a JSON object of the new values by column; "{}" for a retraction
	StoredAt    time.Time
}
