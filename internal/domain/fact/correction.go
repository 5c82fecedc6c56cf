package fact

import (
	"encoding/json"
	"time"
)

// Amendment is what a correction does to the facts that it names, and why.
type Amendment struct {
	Retract bool // withdraw the fact instead of replacing its values
	Reason  string
	// Superseded is set if the correction adds its fact. It is a JSON object of the values shown until then, by column.
	Superseded string
}

// Adds tells whether the fact came with the correction.
func (a Amendment) Adds() bool { return a.Superseded != "" }

// Correction is a record beside an original fact. The newest one under a key is used at every moment.
type Correction struct {
	Amendment
	Entity      ID
	At          time.Time // of the original
	Fact        string    // the type of the original, such as "probe"
	KeyParts    []string  // the rest of the original's key
	Previous    string    // a JSON object of the values before it, by column; found on reading
	Replacement string    // a JSON object of the new values by column; "{}" for a retraction
	StoredAt    time.Time
}

// Values are a stored fact's columns by name, each as JSON.
type Values map[string]json.RawMessage

// Text is the value of a column of strings, or "" without one.
func (v Values) Text(column string) string {
	var text string
	_ = json.Unmarshal(v[column], &text) // any other type has no text
	return text
}
