// Package evidence holds the ledger's rules: what each type needs, when a record is stale, and how runs are ranked.
package evidence

import (
	"fmt"
	"regexp"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/domain/task"
)

// Fault is what keeps a record out of the ledger. Field is named as the import column is.
type Fault struct {
	Field string
	Cause string
}

func (f *Fault) Error() string { return f.Field + ": " + f.Cause }

// origins lists how each type can come about.
var origins = map[fact.EvidenceType][]fact.Origin{
	fact.PublisherDocumented: {fact.OriginDiscovery, fact.OriginExternal},
	fact.ConnectionChecked:   {fact.OriginCheck, fact.OriginExternal},
	fact.TaskPassed:          {fact.OriginFixture, fact.OriginExternal},
	fact.TaskFailed:          {fact.OriginFixture, fact.OriginExternal},
	fact.TaskIncomplete:      {fact.OriginFixture, fact.OriginExternal},
	fact.ThirdPartyBenchmark: {fact.OriginExternal},
	fact.VendorReported:      {fact.OriginExternal},
}

var amount = regexp.MustCompile(`^\d{1,15}(\.\d{1,18})?$`)

// IsAmount tells whether text is an exact sum of money in plain digits.
func IsAmount(text string) bool { return amount.MatchString(text) }

type need struct{ field, value string }

// CheckOrigin gives a fault if a record of that type cannot have come about in that way.
func CheckOrigin(e fact.Evidence) *Fault {
	if !slices.Contains(origins[e.Type], e.Origin) {
		return &Fault{"origin", fmt.Sprintf("%s cannot come from %s: its origins are %v", e.Type, e.Origin, origins[e.Type])}
	}
	return nil
}

// Check gives the first fault of a record, or nil if it has all that its type needs.
func Check(e fact.Evidence) *Fault {
	if fault := CheckOrigin(e); fault != nil {
		return fault
	}
	for _, n := range needs(e) {
		if n.value == "" {
			return &Fault{n.field, fmt.Sprintf("%s needs it", e.Type)}
		}
	}
	switch {
	case e.SourceURL != "" && !fact.IsLink(e.SourceURL):
		return &Fault{"source_url", "must be an http or https address without credentials"}
	case e.Task != "" && !task.IsID(e.Task):
		return &Fault{"task", "must be a task's id, such as pdf-extraction"}
	case e.Type == fact.ThirdPartyBenchmark && e.Details.Benchmark.PublishedAt.IsZero():
		return &Fault{"published_at", fmt.Sprintf("%s needs it", e.Type)}
	case e.Type.IsRun():
		return checkRun(e.Type, e.Details.Run)
	}
	return nil
}

func needs(e fact.Evidence) []need {
	link := need{"source_url", e.SourceURL}
	switch e.Type {
	case fact.PublisherDocumented:
		return []need{link}
	case fact.ConnectionChecked:
		c := orZero(e.Details.Connection)
		return []need{{"client", c.Client}, {"protocol", c.Protocol}, {"endpoint", e.Endpoint}, {"capability", c.Capability}}
	case fact.ThirdPartyBenchmark:
		b := orZero(e.Details.Benchmark)
		return []need{link, {"publisher", b.Publisher}, {"benchmark", b.Benchmark}, {"setup", b.Setup}, {"result", b.Result}, {"out_of", b.OutOf}}
	case fact.VendorReported:
		c := orZero(e.Details.Claim)
		return []need{link, {"claim", c.Claim}, {"sample", c.Sample}}
	default:
		r := orZero(e.Details.Run)
		return []need{
			{"task", e.Task}, {"environment", r.Environment}, {"fixture", r.Fixture}, {"fixture_version", r.FixtureVersion},
			{"version", e.Version}, {"approval", r.Approval}, {"verifier", r.Verifier},
		}
	}
}

func checkRun(verdict fact.EvidenceType, r *fact.TaskRun) *Fault {
	switch {
	case r.CasesRun == 0 && verdict != fact.TaskIncomplete:
		return &Fault{"cases_run", fmt.Sprintf("%s needs at least one case", verdict)}
	case r.CasesPassed > r.CasesRun:
		return &Fault{"cases_passed", "is more than cases_run"}
	case verdict == fact.TaskPassed && r.CasesPassed < r.CasesRun:
		return &Fault{"cases_passed", "TASK_PASSED needs every case to have passed"}
	case verdict == fact.TaskFailed && r.CasesPassed == r.CasesRun:
		return &Fault{"cases_passed", "TASK_FAILED needs a case that did not pass"}
	case r.SpendUSD != "" && !IsAmount(r.SpendUSD):
		return &Fault{"spend_usd", "must be a sum such as 0.25"}
	}
	return nil
}

func orZero[T any](value *T) T {
	if value == nil {
		return *new(T)
	}
	return *value
}
