package analytics

import "assay/internal/store/clickhouse"

// MaxDimensions is the most that one grouping has.
const MaxDimensions = 3

// Dimension is what checks are grouped by, spelled as the API spells it.
type Dimension string

// checkDimension is a dimension of the check itself. Its SQL holds for the probes' table and for their view.
type checkDimension struct {
	sql    string
	values int // how many one service usually has
}

var checkDimensions = map[Dimension]checkDimension{
	"LOCATION":    {`location`, 1},
	"METHOD":      {`method`, 1},
	"PASSED":      {`passed`, 2},
	"REASON":      {`reason`, 3},
	"HTTP_STATUS": {`status`, 3},
	"HOUR_OF_DAY": {`toHour(at)`, 24},
	"DAY_OF_WEEK": {`toDayOfWeek(at)`, 7},
}

// UsualValues is how many values the checks of one service usually have, and 1 for a dimension of the service.
func (d Dimension) UsualValues() int { return max(1, checkDimensions[d].values) }

// CheckFilter picks checks. Empty lists ask nothing.
type CheckFilter struct {
	Passed                      *bool
	Reasons, Locations, Methods []string
	Statuses                    []int
	MinLatencyMs, MaxLatencyMs  *float64
}

// condition compares a column with a value, which is a parameter in our own queries and a literal in those that are shown.
type condition struct {
	test, parameter, sqlType string
	value                    any
}

func (f CheckFilter) conditions() []condition {
	var all []condition
	if f.Passed != nil {
		all = append(all, condition{`passed = `, "verdict", "Bool", *f.Passed})
	}
	for _, list := range []struct {
		column string
		values []string
	}{{"reason", f.Reasons}, {"location", f.Locations}, {"method", f.Methods}} {
		if len(list.values) > 0 {
			all = append(all, condition{list.column + ` IN `, list.column + "s", "Array(String)", list.values})
		}
	}
	if len(f.Statuses) > 0 {
		all = append(all, condition{`status IN `, "statuses", "Array(UInt16)", f.Statuses})
	}
	if f.MinLatencyMs != nil {
		all = append(all, condition{`latency_ms >= `, "min_latency", "Float64", *f.MinLatencyMs})
	}
	if f.MaxLatencyMs != nil {
		all = append(all, condition{`latency_ms <= `, "max_latency", "Float64", *f.MaxLatencyMs})
	}
	return all
}

// bind gives the conditions as SQL, each after an AND.
func (f CheckFilter) bind(args clickhouse.Args) (sql string) {
	for _, c := range f.conditions() {
		args[c.parameter] = c.value
		sql += ` AND ` + c.test + `{` + c.parameter + `:` + c.sqlType + `}`
	}
	return sql
}

// Wanted names the measures of checks that cost more than counting them.
type Wanted struct {
	Services, MeanPassRate bool
	Quantiles              []float64 // of the latencies
}

// OnlyCounts tells whether the measures of a whole are the sums of those of its parts.
func (w Wanted) OnlyCounts() bool { return !w.Services && !w.MeanPassRate && len(w.Quantiles) == 0 }
