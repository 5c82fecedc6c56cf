package fact

import "time"

// Limits on a publisher's text, in characters. Sources cut to them; imports refuse what is longer.
const (
	MaxNameLength        = 300
	MaxDescriptionLength = 10_000
	MaxURLLength         = 2048
	MaxLabelLength       = 200 // a tag, version, benchmark name, rule, reason code or location
	MaxTags              = 200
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
