package evidence

import (
	"slices"

	"assay/internal/domain/fact"
)

// Group says what is known of an entity under a task.
type Group string

// The groups. Only the first is in any order of merit.
const (
	Ranked            Group = "RANKED"
	TestedElsewhere   Group = "TESTED_ELSEWHERE"
	ConnectionChecked Group = "CONNECTION_CHECKED"
	VendorReported    Group = "VENDOR_REPORTED"
	DocumentedOnly    Group = "DOCUMENTED_ONLY"
)

// UnrankedGroups lists the other groups in display order.
var UnrankedGroups = []Group{TestedElsewhere, ConnectionChecked, VendorReported, DocumentedOnly}

// GroupOf places an entity by its records that name the task and the types of all its records, stale ones left out.
func GroupOf(forTask []fact.Evidence, types []fact.EvidenceType) Group {
	has := func(fits func(fact.Evidence) bool) bool { return slices.ContainsFunc(forTask, fits) }
	switch {
	case has(func(e fact.Evidence) bool { return e.Origin == fact.OriginFixture }):
		return Ranked
	case has(func(e fact.Evidence) bool { return e.Type.IsRun() || e.Type == fact.ThirdPartyBenchmark }):
		return TestedElsewhere
	case slices.Contains(types, fact.ConnectionChecked):
		return ConnectionChecked
	case has(func(e fact.Evidence) bool { return e.Type == fact.VendorReported }):
		return VendorReported
	}
	return DocumentedOnly
}
