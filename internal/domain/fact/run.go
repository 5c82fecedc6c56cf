package fact

import "time"

// RunOutcome is how a run of a source ended.
type RunOutcome string

// The outcomes, spelled as the API spells them.
const (
	RunRunning       RunOutcome = "RUNNING"
	RunComplete      RunOutcome = "COMPLETE"
	RunPartial       RunOutcome = "PARTIAL"    // it reached its bound, and the next run goes on from there
	RunIncomplete    RunOutcome = "INCOMPLETE" // the upstream ended early, so the pass starts again
	RunThrottled     RunOutcome = "THROTTLED"
	RunFailed        RunOutcome = "FAILED"
	RunNotConfigured RunOutcome = "NOT_CONFIGURED"
)

// SourceRun is one run of a source, with all that the next needs to go on. A pass is one
// reading of the upstream from start to end, and may take several runs.
type SourceRun struct {
	Source    string
	StartedAt time.Time
	UpdatedAt time.Time
	Outcome   RunOutcome
	Problem   string
	NextAt    time.Time // when the source is due again
	Failures  uint32    // runs in a row that failed

	Read, Stored, SetAside uint64
	Failing                []FailingTarget

	PassStart time.Time // zero between passes
	Cursor    string
	Watermark time.Time // the start of the last complete pass; zero with none
}

// FailingTarget is an entity, a query or a file that a source has set aside, because it fails while its upstream works.
// It is stored as JSON.
type FailingTarget struct {
	Target  string    `json:"target"`
	Problem string    `json:"problem"`
	Since   time.Time `json:"since"`
}
