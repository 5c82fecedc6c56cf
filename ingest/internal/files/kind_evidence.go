package files

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"assay/internal/evidence"
	"assay/internal/fact"
	"assay/internal/store"
)

const maxCases = 1_000_000

var evidenceRecords = tabular("evidence", "claims, connection checks, task runs and outside benchmarks", store.Evidence,
	[]Column{
		entityColumn, requiredAtColumn, {Name: "type", Required: true}, {Name: "origin", Required: true},
		{Name: "source", Key: true}, {Name: "record_id", Key: true},
		{Name: "source_url", Key: true}, {Name: "version", Synonyms: []string{"tool_version"}}, {Name: "endpoint", Key: true}, {Name: "task", Key: true},
		{Name: "client", Key: true}, {Name: "protocol"}, {Name: "capability"}, {Name: "tools"},
		{Name: "fixture", Key: true}, {Name: "fixture_version", Key: true}, {Name: "environment", Key: true}, {Name: "cases_run"}, {Name: "cases_passed"},
		{Name: "approval"}, {Name: "verifier", Synonyms: []string{"verified_by"}}, {Name: "author_run"}, {Name: "spend_usd"},
		{Name: "publisher"}, {Name: "published_at"}, {Name: "benchmark", Key: true}, {Name: "setup", Key: true}, {Name: "result"}, {Name: "out_of"},
		{Name: "claim", Key: true}, {Name: "sample"},
	},
	func(r *Row) fact.Evidence {
		e := fact.Evidence{Entity: r.Entity(), At: r.At(), Source: cmp.Or(fact.Source(r.Label("source")), fact.SourceImport), RecordID: r.Label("record_id")}
		if e.Source == fact.SourceImport && e.RecordID == "" {
			e.RecordID = defaultRecordID(r)
		}
		if r.Retracting() {
			return e
		}
		e.Type, e.Origin = keyword(r, "type", fact.EvidenceTypes), keyword(r, "origin", fact.Origins)
		refuseFault(r, evidence.CheckOrigin(e)) // first, since no other cell can mend it
		e.SourceURL, e.Endpoint = r.Text("source_url", fact.MaxURLLength), r.Text("endpoint", fact.MaxURLLength)
		e.Version, e.Task, e.Details = r.Label("version"), strings.ToLower(r.Label("task")), evidenceDetails(r, e.Type)
		refuseFault(r, evidence.Check(e))
		return e
	})

func refuseFault(r *Row, fault *evidence.Fault) {
	if fault != nil {
		r.Refuse(fault.Field, "%s", fault.Cause)
	}
}

// defaultRecordID keeps apart the records that a file has for one entity and day, such as two benchmarks.
// It is made of what a record is about and not of its outcome, so that a corrected row finds its original.
func defaultRecordID(r *Row) string {
	var parts []string
	for _, column := range []string{"source_url", "endpoint", "task", "client", "fixture", "fixture_version", "environment", "benchmark", "setup", "claim"} {
		parts = append(parts, strings.Join(strings.Fields(strings.ToLower(r.Prose(column, fact.MaxDescriptionLength))), " "))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

func evidenceDetails(r *Row, t fact.EvidenceType) (d fact.EvidenceDetails) {
	prose := func(column string) string { return r.Prose(column, fact.MaxDescriptionLength) }
	switch {
	case t == fact.ConnectionChecked:
		d.Connection = &fact.Connection{Client: r.Label("client"), Protocol: r.Label("protocol"), Capability: r.Label("capability"), Tools: r.List("tools")}
	case t == fact.ThirdPartyBenchmark:
		d.Benchmark = &fact.OutsideResult{
			Publisher: r.Label("publisher"), PublishedAt: r.Time("published_at"), Benchmark: r.Label("benchmark"),
			Setup: prose("setup"), Result: r.Label("result"), OutOf: r.Label("out_of"),
		}
	case t == fact.VendorReported:
		d.Claim = &fact.VendorReport{Claim: prose("claim"), Sample: prose("sample")}
	case t.IsRun():
		d.Run = &fact.TaskRun{
			Fixture: r.Label("fixture"), FixtureVersion: r.Label("fixture_version"), Environment: r.Label("environment"),
			CasesRun: caseCount(r, "cases_run"), CasesPassed: caseCount(r, "cases_passed"),
			Approval: r.Label("approval"), Verifier: r.Label("verifier"), AuthorRun: r.Bool("author_run"),
		}
		if spend, metered := r.optionalNumber("spend_usd", 1e9); metered {
			d.Run.SpendUSD = strconv.FormatFloat(spend, 'f', -1, 64)
		}
	}
	return d
}

func caseCount(r *Row, column string) int {
	count, given := r.optionalWhole(column, maxCases)
	if !given {
		r.Refuse(column, "a task run needs it")
		return 0
	}
	return int(count)
}
