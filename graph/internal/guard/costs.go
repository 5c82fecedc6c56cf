package guard

// A point is about the work of giving one field from memory.
const (
	defaultMaxCost = 500_000
	readCost       = 2_000  // a query to ClickHouse
	pastCost       = 40_000 // each distinct asOf, which computes every figure again
	// requestCost is how many points count as one more request against the rate limit.
	requestCost = 100_000

	// What an operation turns out to take is charged afterwards.
	rowsPerPoint = 50 // that ClickHouse reads
	entityCost   = 20 // each that is computed or loaded for an asOf, a cursor or an index's members

	defaultListSize = 10
	defaultPageSize = 25

	// DefaultPoints is the length of a series that is given no start.
	DefaultPoints = 30
)

// dear are the fields that cost more than their kind would say.
var dear = map[string]float64{
	"Query.whatIf":      40_000,
	"Query.checkSeries": 20_000,
	"Query.sectors":     10_000,
	"Query.movers":      10_000,
	"Query.stats":       10_000,
	"Index.history":     10_000,
	"Index.rebalances":  10_000,
}

// inMemory are the fields that do not read from ClickHouse, though at the root or with `first`.
var inMemory = map[string]bool{
	"Query.entity": true, "Query.entitiesById": true, "Query.simulated": true, "Query.methodology": true,
	"Query.task": true, "Query.tasks": true, "Query.taskCategories": true, "Task.matches": true, "TaskGroup.matches": true,
}

// alsoRead are the fields that read from ClickHouse, though they take no arguments.
var alsoRead = map[string]bool{
	"Entity.signals": true, "Entity.benchmarks": true, "Entity.connection": true, "PillarScore.contributions": true,
	"Entity.checkDays": true, "Service.listings": true, "ReviewedListing.statements": true, "ReviewedListing.documents": true,
}

// listSizes are the usual lengths of lists that no argument sizes.
var listSizes = map[string]float64{
	"Score.pillars": 5, "ScorePoint.pillars": 5, "PillarScore.contributions": 6, "Score.flags": 2,
	"Entity.checkDays": 31, "Entity.signals": 25, "Entity.tasks": 3, "Service.listings": 2, "RegistryListing.offers": 3, "Terms.offers": 3, "Terms.changes": 3,
	"Query.indexes": 6, "Index.members": 50, "Sector.leaders": 3, "Methodology.signals": 50, "Comparison.headToHead": 45,
	"Report.figures": 300, "Report.checks": 3, "FeedbackDigest.messages": 100,
	"Task.rankings": 2, "Task.groups": 5, "Statement.history": 3,
	"__Schema.types": 300, "__Type.fields": 5, "__Field.args": 1, "__Type.inputFields": 1, "__Type.enumValues": 2,
	"__Type.interfaces": 1, "__Type.possibleTypes": 1,
}
