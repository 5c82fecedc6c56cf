package fact

import "time"

// Topic is what a service's operator makes a statement about.
type Topic string

// The topics.
const (
	TopicRails      Topic = "RAILS"
	TopicIdentity   Topic = "IDENTITY"
	TopicReputation Topic = "REPUTATION"
	TopicSettlement Topic = "SETTLEMENT"
	TopicDisputes   Topic = "DISPUTES"
)

// Topics lists them in display order.
var Topics = []Topic{TopicRails, TopicIdentity, TopicReputation, TopicSettlement, TopicDisputes}

var topicValues = map[Topic][]string{
	TopicRails:      {"x402", "mpp", "l402", "card", "invoice"},
	TopicIdentity:   {"none", "api-key", "oauth", "wallet", "kyc"},
	TopicReputation: {"none", "ratings", "onchain"},
	TopicSettlement: {"prepaid", "per-call", "escrow", "postpaid"},
	TopicDisputes:   {"none", "operator", "arbitration"},
}

// Values is the closed list that a statement on the topic chooses from.
func (t Topic) Values() []string { return topicValues[t] }

// StatementState is where a statement stands.
type StatementState string

// The states. The last three end a review.
const (
	Stated      StatementState = "STATED"
	UnderReview StatementState = "UNDER_REVIEW"
	Confirmed   StatementState = "CONFIRMED"
	Requoted    StatementState = "REQUOTED"
	Withdrawn   StatementState = "WITHDRAWN"
)

// Statement is one step in the history of what an operator says on a topic. Its key is entity, topic and time.
type Statement struct {
	Entity    ID
	At        time.Time
	Topic     Topic
	State     StatementState
	Values    []string
	URL       string
	Quote     string // page text, and so private
	FromFile  bool   // the step came from the listing file, not from a check or a review
	Note      string
	Automated bool // a rule or a model took the step
}
