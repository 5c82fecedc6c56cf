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
	// DefaultPeriod is the length of a grouped query's period that is given no start.
	DefaultPeriod = 30 * day
)

// introspectionSizes are the usual lengths of GraphQL's own lists, which cannot carry @listSize.
var introspectionSizes = map[string]float64{
	"__Schema.types": 300, "__Type.fields": 5, "__Field.args": 1, "__Type.inputFields": 1, "__Type.enumValues": 2,
	"__Type.interfaces": 1, "__Type.possibleTypes": 1,
}
