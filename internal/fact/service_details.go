package fact

import "time"

// ServiceDetails is what registries state about MCP servers and paid APIs.
type ServiceDetails struct {
	Server *ServerDetails `json:"server,omitempty"`
	Paid   *PaidDetails   `json:"paid,omitempty"`
}

// ServerDetails is one version's record in the MCP Registry. Its repository and packages are also in Links.
type ServerDetails struct {
	Latest      bool      `json:"latest,omitempty"`
	PublishedAt time.Time `json:"publishedAt"`
	Endpoint    string    `json:"endpoint,omitempty"` // the first streamable-HTTP remote
	Repository  string    `json:"repository,omitempty"`
	NeedsSecret bool      `json:"needsSecret,omitempty"` // the endpoint is listed with a required or secret header
}

// PaidDetails is a record in an x402 list.
type PaidDetails struct {
	UpdatedAt time.Time `json:"updatedAt,omitzero"` // as the list has it
	Verb      string    `json:"verb,omitempty"`     // the HTTP method declared
	Tool      bool      `json:"tool,omitempty"`     // a paid MCP tool, which sends no 402
	Offers    []Offer   `json:"offers,omitempty"`
}

// Offer is one way to pay, in normal form.
type Offer struct {
	Scheme  string `json:"scheme"`
	Network string `json:"network"` // CAIP-2, where the network is known
	Asset   string `json:"asset"`
	Amount  string `json:"amount"` // in the asset's smallest unit; empty if not stated
	PayTo   string `json:"payTo"`
}

// TermsChange is a sort of difference between two sets of terms.
type TermsChange string

// The changes, spelled as the API spells them.
const (
	PriceChanged     TermsChange = "PRICE"
	NetworkAdded     TermsChange = "NETWORK_ADDED"
	NetworkRemoved   TermsChange = "NETWORK_REMOVED"
	TokenChanged     TermsChange = "TOKEN"
	RecipientChanged TermsChange = "RECIPIENT"
	SchemeChanged    TermsChange = "SCHEME"
	VersionChanged   TermsChange = "VERSION"
)

// Terms is what a valid challenge asked for. It is stored when first seen and whenever it differs. Its key is entity and time.
type Terms struct {
	Entity  ID
	At      time.Time
	Version uint8   // of x402
	Offers  []Offer // sorted
	Changes []TermsChange
}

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
