package fact

import "time"

// ReportState is where a reported mistake stands.
type ReportState string

// The states.
const (
	ReportOpen     ReportState = "OPEN"
	ReportAccepted ReportState = "ACCEPTED"
	ReportDeclined ReportState = "DECLINED"
)

// ReportStep is the filing of a correction report, or the decision on it. Its key is entity, id and state.
type ReportStep struct {
	Entity  ID
	At      time.Time
	ID      string
	State   ReportState
	Message string
	Remedy  *Remedy
}

// RemedyAction is what a remedy does with its row.
type RemedyAction string

// The actions.
const (
	RemedyReplace RemedyAction = "REPLACE"
	RemedyRetract RemedyAction = "RETRACT"
	RemedyAdd     RemedyAction = "ADD"
)

// Remedy is a change to one fact, written as a row of an import file.
type Remedy struct {
	Action RemedyAction `json:"action"`
	Kind   string       `json:"kind"`
	Cells  []Cell       `json:"cells"`
}

// Cell is one column's value in a remedy.
type Cell struct {
	Column string `json:"column"`
	Value  string `json:"value"`
}

// CorrectionReport is a report with the decision on it.
type CorrectionReport struct {
	Filed    ReportStep
	Decision *ReportStep // nil while it is open
}
