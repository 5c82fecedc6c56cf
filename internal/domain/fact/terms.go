package fact

import "time"

// Offer is one way to pay, in normal form.
type Offer struct {
	Scheme  string `json:"scheme"`
	Network string `json:"network"` // CAIP-2, where the network is known
	Asset   string `json:"asset"`
	Amount  string `json:"amount"` // in the asset's smallest unit; empty if not stated
	PayTo   string `json:"payTo"`
	// PayToVaries says that each request gets another recipient. PayTo is then empty.
	PayToVaries bool `json:"payToVaries,omitempty"`
	// Tool is the paid MCP tool that the offer is for.
	Tool string `json:"tool,omitempty"`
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
