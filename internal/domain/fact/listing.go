package fact

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"
)

// Status is whether a listing is in force.
type Status string

// The statuses. A listing with Unstated leaves the status to other sources.
const (
	Unstated   Status = ""
	Active     Status = "active"
	Deprecated Status = "deprecated"
	Deleted    Status = "deleted"
)

// Listing is one source's description of an entity. Its key is entity, source, record id and time.
// An empty field is not stated.
type Listing struct {
	Entity      ID
	At          time.Time
	Source      Source
	RecordID    string // tells apart the records that one source keeps of one entity, such as versions
	Name        string
	Description string
	SearchText  string // feeds search and tags, and is shown nowhere
	URL         string
	Version     string
	Tags        []string
	Status      Status
	Details     ListingDetails
}

// SameListing tells whether two listings say the same, whatever their dates.
func SameListing(a, b Listing) bool {
	detailsA, errA := json.Marshal(a.Details)
	detailsB, errB := json.Marshal(b.Details)
	return errA == nil && errB == nil && bytes.Equal(detailsA, detailsB) && slices.Equal(a.Tags, b.Tags) &&
		a.Name == b.Name && a.Description == b.Description && a.URL == b.URL && a.Version == b.Version && a.Status == b.Status
}
