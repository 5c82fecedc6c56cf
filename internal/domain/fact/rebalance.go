package fact

import "time"

// Rebalance is one revision of an index's membership from one Monday on.
type Rebalance struct {
	Index     string
	At        time.Time
	Revision  int      // from 1
	Members   []string // best first
	Scores    []float64
	Came      []string
	Left      []string
	Narrative string

	Method string   // of the scores
	CutOff *float64 // the last member's score; nil while places are free
	Moves  []IndexMove
}

// IndexMove is an entity that came or left in a rebalance, and why.
type IndexMove struct {
	Entity      string     `json:"entity"`
	Came        bool       `json:"came"`
	Score       *float64   `json:"score"`
	ScoreBefore *float64   `json:"scoreBefore"` // at the rebalance before
	Reason      MoveReason `json:"reason"`
	Explanation string     `json:"explanation"`
}

// MoveReason is why an entity came or left, spelled as the API spells it.
type MoveReason string

// The reasons. They are stored, so they never change.
const (
	MoveNewlyScored    MoveReason = "NEWLY_SCORED"
	MoveBecameEligible MoveReason = "BECAME_ELIGIBLE"
	MoveScoreRose      MoveReason = "SCORE_ROSE"
	MoveCutOffFell     MoveReason = "CUT_OFF_FELL"
	MoveScoreFell      MoveReason = "SCORE_FELL"
	MoveCutOffRose     MoveReason = "CUT_OFF_ROSE"
	MoveNoScore        MoveReason = "NO_SCORE"
	MoveNotEligible    MoveReason = "NOT_ELIGIBLE"
	MoveMethodChanged  MoveReason = "METHOD_CHANGED"
)
