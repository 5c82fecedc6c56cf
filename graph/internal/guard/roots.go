package guard

import (
	"strings"

	"assay/internal/access"
)

// root declares a field of Query, Mutation or Subscription.
type root struct {
	scope access.Scope // needed beyond the right to read
	// steady is for a field that gives everyone the same until the next generation.
	steady bool
	// perDay is how often one address may succeed at a mutation that needs no key.
	perDay int
}

var (
	figures = root{scope: access.Anyone, steady: true}
	latest  = root{scope: access.Anyone}
	ingest  = root{scope: access.Ingest}
	admin   = root{scope: access.Admin}
)

var roots = map[string]root{
	"Query.alternatives":   figures,
	"Query.checkSeries":    figures,
	"Query.compare":        figures,
	"Query.entities":       figures,
	"Query.entitiesById":   figures,
	"Query.entity":         figures,
	"Query.index":          figures,
	"Query.indexes":        figures,
	"Query.methodology":    figures,
	"Query.movers":         figures,
	"Query.resolve":        figures,
	"Query.search":         figures,
	"Query.sectors":        figures,
	"Query.simulated":      figures,
	"Query.task":           figures,
	"Query.taskCategories": figures,
	"Query.tasks":          figures,
	"Query.whatIf":         figures,

	"Query.candidate":           latest,
	"Query.candidates":          latest,
	"Query.changes":             latest,
	"Query.correctionReport":    latest,
	"Query.documentChanges":     latest,
	"Query.feedbackTotals":      latest,
	"Query.newlyAdmitted":       latest,
	"Query.optOut":              latest,
	"Query.optOuts":             latest,
	"Query.recentEvidence":      latest,
	"Query.report":              latest,
	"Query.reports":             latest,
	"Query.stats":               latest,
	"Query.status":              latest,
	"Query.unmatchedBenchmarks": latest,
	"Query.verify":              latest,
	"Subscription.changes":      latest,

	// These show what callers wrote or did.
	"Query.correctionReports": admin,
	"Query.feedback":          admin,
	"Query.feedbackDigest":    admin,
	"Query.usage":             admin,

	"Mutation.issueKey":         {scope: access.Anyone, perDay: 3},
	"Mutation.optOut":           {scope: access.Anyone, perDay: 5},
	"Mutation.reportCorrection": {scope: access.Anyone, perDay: 10},
	"Mutation.reportOutcome":    {scope: access.Anyone, perDay: 100},
	"Mutation.sendFeedback":     {scope: access.Anyone, perDay: 10},

	"Mutation.push":           ingest,
	"Mutation.pushBenchmarks": ingest,
	"Mutation.pushEntities":   ingest,
	"Mutation.pushProbes":     ingest,
	"Mutation.pushSignals":    ingest,

	"Mutation.acceptCorrection":     admin,
	"Mutation.declineCorrection":    admin,
	"Mutation.reverseOptOut":        admin,
	"Mutation.reviewCandidate":      admin,
	"Mutation.reviewDocumentChange": admin,
	"Mutation.reviewStatement":      admin,
}

// unsteady are the fields below a steady root that can change within a generation.
var unsteady = map[string]bool{"Service.notChecked": true, "EntityConnection.changesCursor": true}

// rootOf closes a field that nobody has declared.
func rootOf(parent, field string) root {
	if strings.HasPrefix(field, "__") {
		return figures
	}
	if declared, found := roots[parent+"."+field]; found {
		return declared
	}
	return admin
}
