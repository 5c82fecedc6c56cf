package fact

import "time"

// ChangeLabel is what a change to a document is about.
type ChangeLabel string

// The labels.
const (
	LabelPricing       ChangeLabel = "PRICING"
	LabelAccess        ChangeLabel = "ACCESS"
	LabelInterface     ChangeLabel = "INTERFACE"
	LabelDocumentation ChangeLabel = "DOCUMENTATION"
	LabelCosmetic      ChangeLabel = "COSMETIC"
)

// ChangeLabels lists the labels from the gravest.
var ChangeLabels = []ChangeLabel{LabelPricing, LabelAccess, LabelInterface, LabelDocumentation, LabelCosmetic}

// NeedsReview is true for the changes that may have made a statement untrue.
func (l ChangeLabel) NeedsReview() bool { return l == LabelPricing || l == LabelAccess }

// DocumentOutcome is what a reading of a document found.
type DocumentOutcome string

// The outcomes.
const (
	DocumentFirstRead  DocumentOutcome = "FIRST_READ"
	DocumentUnchanged  DocumentOutcome = "UNCHANGED"
	DocumentChanged    DocumentOutcome = "CHANGED"
	DocumentUnreadable DocumentOutcome = "UNREADABLE"
)

// DocumentCheck is one reading of a reviewed listing's document, and all of it may be published.
// Its key is entity, URL and time.
type DocumentCheck struct {
	Entity  ID
	At      time.Time
	URL     string
	Outcome DocumentOutcome
	Hash    string // SHA-256 of the readable text; empty if unreadable
	Problem string // why it was unreadable
	Change  DocumentChange
}

// DocumentChange sums up a difference without quoting the page.
type DocumentChange struct {
	LinesAdded    uint32
	LinesRemoved  uint32
	PricesAdded   []string
	PricesRemoved []string
	Label         ChangeLabel
	LabelledBy    string // the rules' version, the model's name, or LabelledByReview
}

// LabelledByReview marks a label that an administrator gave or confirmed. Any other is automated.
const LabelledByReview = "review"

// DocumentText is the readable text that a check saw. It is private. Its key is entity, URL and time.
type DocumentText struct {
	Entity ID
	At     time.Time
	URL    string
	Hash   string
	Text   string
}
