package fact

import "time"

// ListingDetails is what only some sources state. It is stored as JSON, so a field keeps its name for good.
type ListingDetails struct {
	Server *ServerDetails `json:"server,omitempty"`
	Paid   *PaidDetails   `json:"paid,omitempty"`
	Links  []ID           `json:"links,omitempty"` // its repository, packages, Hugging Face model and MCP listings, or what an operator declared
	Model  *ModelDetails  `json:"model,omitempty"`
	ReviewedDetails

	Monitor *MonitorDetails `json:"monitor,omitempty"`

	Omitted   []string  `json:"omitted,omitempty"`  // the fields that an imported row leaves as they were
	SeenAt    time.Time `json:"seenAt,omitzero"`    // when a registry's record was first read like this
	ClaimedAt time.Time `json:"claimedAt,omitzero"` // the record's own update time, if the listing is dated otherwise
}

// ServerDetails is one version's record in the MCP Registry. Its repository and packages are also in Links.
type ServerDetails struct {
	Latest      bool      `json:"latest,omitempty"`
	PublishedAt time.Time `json:"publishedAt"`
	Endpoint    string    `json:"endpoint,omitempty"` // the first remote that can be dialled, streamable HTTP before SSE
	SSE         bool      `json:"sse,omitempty"`      // the endpoint is listed as HTTP with SSE
	Repository  string    `json:"repository,omitempty"`
	NeedsSecret bool      `json:"needsSecret,omitempty"` // the endpoint is listed with a required credential
	NeedsHeader bool      `json:"needsHeader,omitempty"` // or with any required header
	// PackageSecret says that it has no remote, and that each of its packages requires a secret.
	PackageSecret bool `json:"packageSecret,omitempty"`
}

// PaidDetails is a record in an x402 list.
type PaidDetails struct {
	UpdatedAt time.Time `json:"updatedAt,omitzero"` // as the list has it
	Verb      string    `json:"verb,omitempty"`     // the HTTP method declared
	Tool      bool      `json:"tool,omitempty"`     // a paid MCP tool, which sends no 402
	Offers    []Offer   `json:"offers,omitempty"`
	Example   Example   `json:"example,omitzero"`
	// AfterDescription is how many bytes at the end of the listing's SearchText are tags and further descriptions.
	AfterDescription int `json:"afterDescription,omitempty"`
}

// PaidDescription is what an x402 list says that a service does. It is empty for any other listing.
func (l Listing) PaidDescription() string {
	if l.Details.Paid == nil {
		return ""
	}
	return Clip(l.SearchText[:max(0, len(l.SearchText)-max(0, l.Details.Paid.AfterDescription))], MaxDescriptionLength)
}

// Example is input that a route's publisher gives as valid.
type Example struct {
	Query string `json:"query,omitempty"` // URL-encoded
	Body  string `json:"body,omitempty"`  // JSON
}

// ModelDetails is a model's entry in a catalogue.
type ModelDetails struct {
	Slug             string    `json:"slug,omitempty"` // the catalogue's permanent name, often with a date
	ReleasedAt       time.Time `json:"releasedAt,omitzero"`
	ContextLength    *int      `json:"contextLength,omitempty"`
	InputModalities  []string  `json:"inputModalities,omitempty"`
	OutputModalities []string  `json:"outputModalities,omitempty"`
	InputPrice       *float64  `json:"inputPrice,omitempty"` // USD per million tokens
	OutputPrice      *float64  `json:"outputPrice,omitempty"`
	Variants         []string  `json:"variants,omitempty"` // the catalogue's other ids for it
}

// ReviewedDetails is what reviewed listing files state.
type ReviewedDetails struct {
	// Operations are what the service offers. The first is its hourly availability check.
	Operations  []Operation  `json:"operations,omitempty"`
	Documents   []string     `json:"documents,omitempty"` // URLs, read daily
	StatedPrice *StatedPrice `json:"statedPrice,omitempty"`
}

// Operation is a route of a reviewed service.
type Operation struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	URL         string `json:"url"`
	Method      string `json:"method"`  // GET or HEAD: how it is checked
	Healthy     []int  `json:"healthy"` // the statuses that pass
}

// StatedPrice is a price as the service's operator gives it.
type StatedPrice struct {
	Amount   string `json:"amount"` // an exact decimal
	Currency string `json:"currency"`
	Per      string `json:"per"` // such as "call" or "1,000 pages"
	URL      string `json:"url"`
}
