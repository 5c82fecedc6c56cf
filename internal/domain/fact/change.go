package fact

import "time"

// ChangeType is what an entry of the change feed tells of.
type ChangeType string

// The types, spelled as the API spells them. They are stored, so they never change.
const (
	ChangeAdded       ChangeType = "ADDED"
	ChangeRemoved     ChangeType = "REMOVED"
	ChangeAdmitted    ChangeType = "ADMITTED"
	ChangeFailing     ChangeType = "STARTED_FAILING"
	ChangePassing     ChangeType = "STARTED_PASSING"
	ChangeOptedOut    ChangeType = "OPTED_OUT"
	ChangeOptOutEnded ChangeType = "OPT_OUT_ENDED"
	ChangeTerms       ChangeType = "TERMS_CHANGED"
	ChangeTools       ChangeType = "TOOLS_CHANGED"
	ChangeDocument    ChangeType = "DOCUMENT_CHANGED"
	ChangeFlagRaised  ChangeType = "FLAG_RAISED"
	ChangeFlagCleared ChangeType = "FLAG_CLEARED"
	ChangeScore       ChangeType = "SCORE_MOVED"
	ChangeRebalance   ChangeType = "INDEX_REBALANCED"
	ChangeCorrected   ChangeType = "CORRECTED"

	ChangeIncidentOpened   ChangeType = "INCIDENT_OPENED"
	ChangeIncidentResolved ChangeType = "INCIDENT_RESOLVED"
	ChangeCutOff           ChangeType = "CONNECTIVITY_LOST"
	ChangeReconnected      ChangeType = "CONNECTIVITY_RESTORED"
)

// Change is an entry of the change feed. Its type, entity, time and subject make it the change that it is.
type Change struct {
	Sequence   uint64
	RecordedAt time.Time

	Type    ChangeType
	Entity  ID // empty for a rebalance
	At      time.Time
	Subject string

	Detail                  string
	ScoreBefore, ScoreAfter *float64
}
