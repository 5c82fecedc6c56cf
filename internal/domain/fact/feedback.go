package fact

import "time"

// FeedbackKind is what a caller's message is about, or how their call of a service went.
type FeedbackKind string

// FeedbackKinds lists the topics and then the outcomes, spelled as the API spells them.
var FeedbackKinds = []FeedbackKind{"MISSING", "WRONG", "IDEA", "OTHER", "WORKED", "FAILED", "WRONG_RESULT", "OVERCHARGED"}

// Feedback is a caller's word. It is private, and counts in no figure.
type Feedback struct {
	ID      string
	At      time.Time
	Kind    FeedbackKind
	Entity  ID
	ShownAt *time.Time // the moment of the result that its referral came with
	Message string
}
