package guard

import (
	"strings"

	"assay/internal/access"
)

// openMutations need no key. Each address may succeed at one so many times a day.
var openMutations = map[string]int{
	"issueKey":         3,
	"optOut":           5,
	"reportCorrection": 10,
	"reportOutcome":    100,
	"sendFeedback":     10,
}

var ingestMutations = map[string]bool{
	"push":           true,
	"pushBenchmarks": true,
	"pushEntities":   true,
	"pushProbes":     true,
	"pushSignals":    true,
}

// isAdminQuery tells the queries that show what callers wrote or did.
func isAdminQuery(name string) bool {
	return name == "correctionReports" || name == "usage" || strings.HasPrefix(name, "feedback") && name != "feedbackTotals"
}

// scopeOf is what a field needs beyond the right to read.
func scopeOf(parent, field string) access.Scope {
	switch {
	case parent == "Query" && isAdminQuery(field):
		return access.Admin
	case parent != "Mutation" || field == "__typename" || openMutations[field] > 0:
		return access.Anyone
	case ingestMutations[field]:
		return access.Ingest
	}
	return access.Admin
}
