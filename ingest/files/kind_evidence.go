package files

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"assay/internal/domain/evidence"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

var evidenceRecords = tabular("evidence", "claims, connection checks, task runs and outside benchmarks", facts.Evidence,
	[]Column{
		entityColumn, requiredAtColumn, {Name: "type", Required: true}, {Name: "origin", Required: true},
		{Name: "source", Key: true}, {Name: "record_id", Key: true},
		subject("source_url"), {Name: "version", Synonyms: []string{"tool_version"}}, subject("endpoint"), subject("task"),
		subject("client"), {Name: "protocol"}, {Name: "capability"}, {Name: "tools"},
		subject("fixture"), subject("fixture_version"), subject("environment"), {Name: "cases_run", holds: holdsNumber}, {Name: "cases_passed", holds: holdsNumber},
		{Name: "approval"}, {Name: "verifier", Synonyms: []string{"verified_by"}}, {Name: "author_run"}, {Name: "spend_usd", holds: holdsNumber},
		{Name: "publisher"}, {Name: "published_at", holds: holdsTime}, subject("benchmark"), subject("setup"), {Name: "result"}, {Name: "out_of"},
		subject("claim"), {Name: "sample"}, {Name: "details"},
	},
	func(r *Row) fact.Evidence {
		e := fact.Evidence{Entity: r.Entity(), At: r.At(), Source: cmp.Or(fact.Source(r.Label("source")), fact.SourceImport), RecordID: r.Label("record_id")}
		if r.stored != nil {
			e.RecordID = r.stored.Text("record_id")
		} else if e.Source == fact.SourceImport && e.RecordID == "" && (r.raw("record_id").Absent || !r.exported()) {
			e.RecordID = defaultRecordID(r)
		}
		if r.keyOnly {
			return e
		}
		e.Type, e.Origin = keyword(r, "type", fact.EvidenceTypes), keyword(r, "origin", fact.Origins)
		refuseFault(r, evidence.CheckOrigin(e)) // first, since no other cell can mend it
		e.SourceURL, e.Endpoint = r.Text("source_url", fact.MaxURLLength), r.Text("endpoint", fact.MaxURLLength)
		e.Version, e.Task, e.Details = r.Label("version"), strings.ToLower(r.Label("task")), evidenceDetails(r, e.Type)
		// An x402 list's record points to its resource, which may have any scheme.
		listed := e.Origin == fact.OriginDiscovery && e.SourceURL == e.Entity.Name() && e.Task == ""
		if !listed || !r.exported() {
			refuseFault(r, evidence.Check(e))
		}
		return e
	})

// subject is a column that says what a record is about, and so is part of its default record id.
func subject(name string) Column { return Column{Name: name, Key: true, alsoValue: true} }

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
