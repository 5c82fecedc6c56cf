package fact

import "time"

// MaxRecordBytes is the size of the largest record that is kept whole.
const MaxRecordBytes = 256 << 10

// RecordKey names one of a source's records of an entity. A listing and the record that it was read from share it.
type RecordKey struct {
	Entity   ID
	Source   Source
	RecordID string
}

// RecordKey names the record that the listing was read from.
func (l Listing) RecordKey() RecordKey { return RecordKey{l.Entity, l.Source, l.RecordID} }

// Record is a registry's record as it was published. Its key is the RecordKey and the time.
// No figure is computed from it: those come from its listing.
type Record struct {
	RecordKey
	At        time.Time
	ClaimedAt time.Time // the update time that it gives itself
	ReadAt    time.Time // when this installation first read it
	Digest    uint64    // of what its publisher states, without the registry's counters
	Facets    []string  // what x402 discovery filters by
	Body      string    // JSON; empty if it is over MaxRecordBytes
}
