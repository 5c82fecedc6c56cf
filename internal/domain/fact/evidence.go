package fact

import "time"

// EvidenceType says how much a record shows. No type implies another.
type EvidenceType string

// The types, spelled as the API and the SQL views spell them.
const (
	PublisherDocumented EvidenceType = "PUBLISHER_DOCUMENTED"
	ConnectionChecked   EvidenceType = "CONNECTION_CHECKED"
	TaskPassed          EvidenceType = "TASK_PASSED"
	TaskFailed          EvidenceType = "TASK_FAILED"
	TaskIncomplete      EvidenceType = "TASK_INCOMPLETE"
	ThirdPartyBenchmark EvidenceType = "THIRD_PARTY_BENCHMARK"
	VendorReported      EvidenceType = "VENDOR_REPORTED"
)

// EvidenceTypes lists every type.
var EvidenceTypes = []EvidenceType{
	PublisherDocumented, ConnectionChecked, TaskPassed, TaskFailed, TaskIncomplete, ThirdPartyBenchmark, VendorReported,
}

// IsRun is true for the verdicts of a task run.
func (t EvidenceType) IsRun() bool { return t == TaskPassed || t == TaskFailed || t == TaskIncomplete }

// Origin is how a record came about.
type Origin string

// The origins.
const (
	OriginDiscovery Origin = "discovery" // read unattended; only ever PublisherDocumented
	OriginCheck     Origin = "check"
	OriginFixture   Origin = "fixture" // a run of this installation's own, the only kind that is ranked
	OriginExternal  Origin = "external"
)

// Origins lists every origin.
var Origins = []Origin{OriginDiscovery, OriginCheck, OriginFixture, OriginExternal}

// The sources of evidence that are no source of listings.
const (
	SourceConnectionCheck Source = "connection-check"
	SourceFixture         Source = "fixture"
)

// Evidence is one record of the ledger. Its key is entity, source, record id and time.
type Evidence struct {
	Entity    ID
	At        time.Time
	Source    Source
	RecordID  string
	Type      EvidenceType
	Origin    Origin
	SourceURL string
	Version   string // of the entity, if the record holds for one version only
	Endpoint  string // likewise
	Task      string
	Details   EvidenceDetails
}

// EvidenceDetails has the part that the record's type needs. It is stored as JSON, so a field keeps its name for good.
type EvidenceDetails struct {
	Documentation *Documentation `json:"documentation,omitempty"`
	Connection    *Connection    `json:"connection,omitempty"`
	Run           *TaskRun       `json:"run,omitempty"`
	Benchmark     *OutsideResult `json:"benchmark,omitempty"`
	Claim         *VendorReport  `json:"claim,omitempty"`
}

// Documentation is what a publisher's own file says. Nothing was run.
type Documentation struct {
	Format  string   `json:"format"`
	Title   string   `json:"title,omitempty"`
	Summary string   `json:"summary,omitempty"`
	Version string   `json:"version,omitempty"`
	SignIn  *bool    `json:"signIn,omitempty"` // nil where the file does not say
	Actions []Action `json:"actions,omitempty"`
}

// Action is one thing that a publisher says its product does.
type Action struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Connection is a handshake that worked, and what it showed.
type Connection struct {
	Client     string   `json:"client"`
	Protocol   string   `json:"protocol"`
	Capability string   `json:"capability"`
	Tools      []string `json:"tools,omitempty"`
}

// TaskRun is a run of a fixture, judged by reading the destination.
type TaskRun struct {
	Fixture        string `json:"fixture"`
	FixtureVersion string `json:"fixtureVersion"`
	Environment    string `json:"environment"`
	CasesRun       int    `json:"casesRun"`
	CasesPassed    int    `json:"casesPassed"`
	Approval       string `json:"approval"` // where a person had to approve, or NoApproval
	Verifier       string `json:"verifier"`
	AuthorRun      bool   `json:"authorRun,omitempty"`
	SpendUSD       string `json:"spendUsd,omitempty"` // an exact decimal; empty if nothing was metered
}

// NoApproval is the approval point of a run that needed none.
const NoApproval = "none"

// OutsideResult is someone else's benchmark figure, in their own terms.
type OutsideResult struct {
	Publisher   string    `json:"publisher"`
	PublishedAt time.Time `json:"publishedAt"`
	Benchmark   string    `json:"benchmark"`
	Setup       string    `json:"setup"`
	Result      string    `json:"result"`
	OutOf       string    `json:"outOf"`
}

// VendorReport is a vendor's claim about its own product.
type VendorReport struct {
	Claim  string `json:"claim"`
	Sample string `json:"sample"`
}

// Documented is the record that a registry's listing amounts to. It has the listing's key, so reading the listing
// again adds nothing. link is the publisher's own page, or else the publisher's record in the registry.
func (l Listing) Documented(link string) Evidence {
	return Evidence{
		Entity: l.Entity, At: l.At, Source: l.Source, RecordID: l.RecordID,
		Type: PublisherDocumented, Origin: OriginDiscovery, SourceURL: link, Version: l.Version,
	}
}
