package graph_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/testkit/apitest"
)

func TestGroupsAgreeWithArithmetic(t *testing.T) {
	t.Parallel()
	w := newGroupedWorld(t)
	t.Run("checks", func(t *testing.T) {
		for i := range 2 * len(checkDimensions) {
			by := []string{checkDimensions[i%len(checkDimensions)]}
			for range i / len(checkDimensions) * (1 + i%2) {
				by = append(by, oneOf(w.dice, where(checkDimensions, func(d string) bool { return !slices.Contains(by, d) })...))
			}
			w.compareChecks(t, w.someQuestion(by), checkOrders[i%len(checkOrders)], false)
		}
		w.compareChecks(t, w.someQuestion(nil), "CHECKS", false)
	})
	fromRollup := func(t *testing.T, questions int) {
		for i := range questions {
			q := w.someQuestion([][]string{{"PROVIDER"}, nil, {"TAG", "KIND"}, {"ENTITY"}}[i%4])
			w.compareChecks(t, q, checkOrders[i%6], true)
		}
	}
	t.Run("checks that the rollup counts", func(t *testing.T) { fromRollup(t, 8) })
	t.Run("signals", func(t *testing.T) {
		reductions, orders := strings.Fields("LAST FIRST MEAN MIN MAX CHANGE"), strings.Fields("KEY ENTITIES SUM MEAN MEDIAN MAX")
		for i := range 12 {
			w.compareSignals(t, w.someQuestion(someOf(w.dice, "PROVIDER", "TAG", "NETWORK")), reductions[i%6], orders[(i+i/6)%6])
		}
	})
	t.Run("changes", func(t *testing.T) {
		for range 10 {
			w.compareChanges(t, w.someQuestion(someOf(w.dice, "PROVIDER", "TAG", "KIND")))
		}
	})
	t.Run("refusals", func(t *testing.T) { w.checkRefusals(t) })
	t.Run("a rollup without counts by day", func(t *testing.T) {
		require.NoError(t, w.Store.DB.Exec(t.Context(), clickhouse.Query{SQL: `
			INSERT INTO probe_weeks (entity, week, probes, days, first_at, last_at, last_passed, packed)
			SELECT entity, week, probes, days, first_at, last_at, last_passed, packed FROM probe_weeks FINAL WHERE entity_hash % 3 = 0`}))
		fromRollup(t, 4)
	})
}

var (
	checkDimensions = strings.Fields("ENTITY KIND PROVIDER SOURCE NETWORK PROTOCOL TAG TASK LOCATION METHOD PASSED REASON HTTP_STATUS HOUR_OF_DAY DAY_OF_WEEK")
	checkOrders     = strings.Fields("KEY CHECKS FAILED SERVICES PASS_RATE PASS_RATE_LOWER_BOUND LATENCY_P50 LATENCY_P95")

	// sqlColumns has the column of each measure in the SQL that checkGroups gives.
	sqlColumns = map[string]string{
		"checks": "checks", "passed": "passes", "failed": "failures", "passRate": "pass_rate", "passRateLowerBound": "pass_rate_lower_bound",
		"services": "checked_services", "meanServicePassRate": "mean_service_pass_rate", "p0": "latency_p0_ms", "p29": "latency_p29_ms", "p999": "latency_p99_9_ms",
	}
	quantileFields = strings.NewReplacer("p0", "p0: latencyMs(quantile: 0)", "p29", "p29: latencyMs(quantile: 0.29)", "p999", "p999: latencyMs(quantile: 0.999)")
)

func measuresOfChecks(probes []fact.Probe) object {
	var latencies []float64
	checks, passes := map[fact.ID]float64{}, map[fact.ID]float64{}
	var passed, rates float64
	for _, p := range probes {
		checks[p.Entity]++
		if p.Passed {
			passed++
			passes[p.Entity]++
		}
		if p.LatencyMs != nil {
			latencies = append(latencies, float64(*p.LatencyMs))
		}
	}
	for id := range checks {
		rates += passes[id] / checks[id]
	}
	n := float64(len(probes))
	m := object{"checks": n, "passed": passed, "failed": n - passed, "services": float64(len(checks))}
	for name, quantile := range map[string]float64{"p0": 0, "p29": 0.29, "p50": 0.5, "p95": 0.95, "p999": 0.999} {
		m[name] = quantileOf(latencies, quantile)
	}
	if n > 0 {
		rate, z := passed/n, 1.96
		m["passRate"], m["meanServicePassRate"] = rate, rates/float64(len(checks))
		m["passRateLowerBound"] = rounded(max(0, (rate+z*z/(2*n)-z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n)))/(1+z*z/n)))
	}
	return m
}

func only(m object, names []string) object {
	some := object{}
	for _, name := range names {
		some[name] = m[name]
	}
	return some
}

// someFilter gives an EntityFilter, and the same as a test of an entity's description.
func (w *groupedWorld) someFilter() (object, func(map[string][]string) bool) {
	has := func(dimension, value string) func(map[string][]string) bool {
		return func(values map[string][]string) bool { return slices.Contains(values[dimension], value) }
	}
	switch w.dice.IntN(6) {
	case 0:
		return object{"tags": []string{" A"}}, has("TAG", "a")
	case 1:
		return object{"kinds": []string{"X402_SERVICE"}, "networks": []string{"base"}}, has("NETWORK", "eip155:8453")
	case 2: // the views cannot express a search
		return object{"search": "translate"}, has("TASK", "translation")
	}
	return nil, func(map[string][]string) bool { return true }
}

// someCheckFilter gives a CheckFilter, and the same as a test.
func (w *groupedWorld) someCheckFilter() (object, func(fact.Probe) bool) {
	switch w.dice.IntN(8) {
	case 0:
		return object{"passed": false, "reasons": []string{"ok", "timeout"}}, func(p fact.Probe) bool { return !p.Passed && p.Reason != "" }
	case 1:
		return object{"locations": []string{awkwardPlace}, "methods": []string{"mcp/2"}}, func(p fact.Probe) bool { return p.Location == awkwardPlace && p.Method == "mcp/2" }
	case 2:
		return object{"httpStatuses": []int{200, 503}, "latencyMs": object{"min": 100.5, "max": 2000}},
			func(p fact.Probe) bool {
				return p.Status != nil && *p.Status != 402 && *p.LatencyMs > 100 && *p.LatencyMs <= 2000
			}
	case 3:
		ids := []fact.ID{oneOf(w.dice, w.probes...).Entity, oneOf(w.dice, w.probes...).Entity, "mcp:unknown"}
		return object{"entities": ids}, func(p fact.Probe) bool { return slices.Contains(ids, p.Entity) }
	}
	return nil, func(fact.Probe) bool { return true }
}

// compareChecks selects other measures at each level, since they decide how the checks are read.
func (w *groupedWorld) compareChecks(t *testing.T, q question, orderBy string, onlyCounted bool) {
	t.Helper()
	described := w.descriptions(t, q.asOf)
	filter, picked := w.someFilter()
	checkFilter, fits := w.someCheckFilter()
	dear := strings.Fields("services meanServicePassRate p0 p29 p999")
	if onlyCounted {
		checkFilter, fits, dear = nil, func(fact.Probe) bool { return true }, dear[:2]
	}
	someMeasures := func() []string {
		return append(strings.Fields("checks passed failed passRate passRateLowerBound"), oneOf(w.dice, nil, someOf(w.dice, dear...), someOf(w.dice, dear...))...)
	}
	ofTotal, ofGroups, ofPoints, minChecks := someMeasures(), someMeasures(), someMeasures(), oneOf(w.dice, 1, 1, 4)
	probes := where(w.probes, func(p fact.Probe) bool {
		return q.holds(p.At) && described[p.Entity] != nil && picked(described[p.Entity]) && fits(p)
	})

	plain := arithmetic[fact.Probe]{
		at: func(p fact.Probe) time.Time { return p.At },
		values: func(p fact.Probe, dimension string) []string {
			own := map[string]string{
				"LOCATION": p.Location, "METHOD": p.Method, "PASSED": strconv.FormatBool(p.Passed), "REASON": p.Reason,
				"HOUR_OF_DAY": strconv.Itoa(p.At.Hour()), "DAY_OF_WEEK": strconv.Itoa(cmp.Or(int(p.At.Weekday()), 7)),
			}
			if p.Status != nil {
				own["HTTP_STATUS"] = fmt.Sprint(*p.Status)
			}
			if value, found := own[dimension]; found {
				return []string{value}
			}
			return described[p.Entity][dimension]
		},
		listed: func(own []fact.Probe) bool { return len(own) >= minChecks },
		total:  func(own []fact.Probe) any { return only(measuresOfChecks(own), ofGroups) },
		inPoint: func(own []fact.Probe) object {
			if len(own) == 0 {
				return object{"measures": nil}
			}
			return object{"measures": only(measuresOfChecks(own), ofPoints)}
		},
	}
	if i := slices.Index(checkOrders, orderBy); i > 0 {
		name := strings.Fields("key checks failed services passRate passRateLowerBound p50 p95")[i]
		plain.order = func(own []fact.Probe) any { return measuresOfChecks(own)[name] }
	}
	fields := func(names []string) string { return "{" + quantileFields.Replace(strings.Join(names, " ")) + "}" }
	page := w.expectPages(t, `query($by: [CheckDimension!]!, $where: CheckFilter, $min: Int, $orderBy: CheckMeasure, $direction: SortDirection, `+sharedParameters+`) {
		groups: checkGroups(where: $where, minChecks: $min, orderBy: $orderBy, direction: $direction, `+sharedArguments+`) {
			sql totalCount pageInfo {hasNextPage endCursor} total `+fields(ofTotal)+` nodes {key ...totals points {start partial measures `+fields(ofPoints)+`}}}}
		fragment totals on CheckGroup {total `+fields(ofGroups)+`}`,
		q.variables(apitest.Variables{"filter": filter, "where": checkFilter, "min": minChecks, "orderBy": orderBy}),
		plain.nodes(q, probes), only(measuresOfChecks(probes), ofTotal))
	if q.asOf == nil {
		w.compareSQL(t, q, page)
	}
}

// compareSQL holds the rows of a page's SQL to the page.
func (w *groupedWorld) compareSQL(t *testing.T, q question, page object) {
	t.Helper()
	var want, got []string
	var names []string
	for _, node := range page["nodes"].([]any) {
		node := node.(object)
		points := []any{object{"measures": node["total"]}}
		if q.step != "" {
			points = node["points"].([]any)
		}
		for _, point := range points {
			measures, checked := point.(object)["measures"].(object)
			for _, count := range []any{point.(object)["measures"], point.(object)["count"]} { // changes are only counted
				if count, _ := count.(float64); count > 0 {
					measures, checked = object{"total": count}, true
				}
			}
			if checked {
				measures = maps.Clone(measures)
				delete(measures, "p80") // the SQL of a signal has only the median
				names = slices.Collect(maps.Keys(measures))
				want = append(want, fmt.Sprint(node["key"], point.(object)["start"], rounded(measures)))
			}
		}
	}
	for _, row := range sqlRows(t, w.API, page["sql"].(string)) {
		key, measures := []any{}, object{}
		for _, dimension := range q.by {
			key = append(key, row[strings.Replace(strings.ToLower(dimension), "passed", "verdict", 1)])
		}
		for _, name := range names {
			measures[name] = row[cmp.Or(sqlColumns[name], name)]
		}
		got = append(got, fmt.Sprint(key, row["start"], rounded(measures)))
	}
	if q.step != "" { // its points are in the order of their keys
		slices.Sort(want)
		slices.Sort(got)
	}
	require.Equal(t, want, got, page["sql"])
}

func (w *groupedWorld) compareSignals(t *testing.T, q question, reduce, orderBy string) {
	t.Helper()
	described := w.descriptions(t, q.asOf)
	filter, picked := w.someFilter()
	measures := func(readings []fact.Reading) object {
		series := map[fact.ID][]float64{}
		for _, r := range slices.SortedFunc(slices.Values(readings), func(a, b fact.Reading) int { return a.At.Compare(b.At) }) {
			series[r.Entity] = append(series[r.Entity], r.Value)
		}
		sum := func(values []float64) (total float64) {
			for _, value := range values {
				total += value
			}
			return total
		}
		var values []float64
		for _, own := range series {
			first, last := own[0], own[len(own)-1]
			if reduce != "CHANGE" || len(own) > 1 {
				values = append(values, map[string]float64{
					"LAST": last, "FIRST": first, "MEAN": sum(own) / float64(len(own)), "MIN": slices.Min(own), "MAX": slices.Max(own), "CHANGE": last - first,
				}[reduce])
			}
		}
		n := float64(len(values))
		m := object{"entities": n, "sum": nil, "mean": nil, "min": nil, "max": nil, "median": quantileOf(values, 0.5), "p80": quantileOf(values, 0.8)}
		if n > 0 {
			m["sum"], m["mean"], m["min"], m["max"] = sum(values), sum(values)/n, slices.Min(values), slices.Max(values)
		}
		return m
	}
	plain := arithmetic[fact.Reading]{
		at:     func(r fact.Reading) time.Time { return r.At },
		values: func(r fact.Reading, dimension string) []string { return described[r.Entity][dimension] },
		listed: func(own []fact.Reading) bool { return measures(own)["sum"] != nil },
		total:  func(own []fact.Reading) any { return measures(own) },
		inPoint: func(own []fact.Reading) object {
			if m := measures(own); m["sum"] != nil {
				return object{"measures": m}
			}
			return object{"measures": nil}
		},
	}
	if orderBy != "KEY" {
		plain.order = func(own []fact.Reading) any { return rounded(measures(own)[strings.ToLower(orderBy)]) }
	}
	readings := where(w.readings, func(r fact.Reading) bool { return q.holds(r.At) && picked(described[r.Entity]) })
	page := w.expectPages(t, `query($by: [Grouping!]!, $reduce: Reduction, $orderBy: SignalMeasure, $direction: SortDirection, `+sharedParameters+`) {
		groups: signalGroups(signal: "github_stars", reduce: $reduce, orderBy: $orderBy, direction: $direction, `+sharedArguments+`) {
			sql totalCount pageInfo {hasNextPage endCursor} total {...m} nodes {key total {...m} points {start partial measures {...m}}}}}
		fragment m on SignalMeasures {entities sum mean min max median: quantile(quantile: 0.5) p80: quantile(quantile: 0.8)}`,
		q.variables(apitest.Variables{"filter": filter, "reduce": reduce, "orderBy": orderBy}), plain.nodes(q, readings), measures(readings))
	if q.asOf == nil && !slices.Contains(q.by, "NETWORK") {
		w.compareSQL(t, q, page)
	}
}

func (w *groupedWorld) compareChanges(t *testing.T, q question) {
	t.Helper()
	q.ascending = false
	described, types := w.descriptions(t, q.asOf), someOf(w.dice, fact.ChangeAdded, fact.ChangeRemoved)
	filter, picked := w.someFilter()
	count := func(own []fact.Change) any { return float64(len(own)) }
	plain := arithmetic[fact.Change]{
		at:     func(c fact.Change) time.Time { return c.At },
		values: func(c fact.Change, dimension string) []string { return described[c.Entity][dimension] },
		listed: func([]fact.Change) bool { return true }, order: count, total: count,
		inPoint: func(own []fact.Change) object { return object{"count": count(own)} },
	}
	changes := where(w.changes, func(c fact.Change) bool {
		return q.holds(c.At) && picked(described[c.Entity]) && (len(types) == 0 || slices.Contains(types, c.Type))
	})
	page := w.expectPages(t, `query($by: [Grouping!]!, $types: [ChangeType!], `+sharedParameters+`) {groups: changeGroups(types: $types, `+sharedArguments+`) {
		sql totalCount pageInfo {hasNextPage endCursor} total nodes {key total points {start partial count}}}}`,
		q.variables(apitest.Variables{"filter": filter, "types": types}), plain.nodes(q, changes), count(changes))
	if q.asOf == nil {
		w.compareSQL(t, q, page)
	}
}

func (w *groupedWorld) checkRefusals(t *testing.T) {
	for query, want := range map[string]string{
		`checkGroups(by: [KIND, TAG, TASK, REASON]) {totalCount}`:              "LIMIT_EXCEEDED: the number of dimensions is 4",
		`checkGroups(by: [KIND, KIND]) {totalCount}`:                           "BAD_USER_INPUT: by has KIND twice",
		`checkGroups(by: [ENTITY], step: HOUR, first: 70) {totalCount}`:        "LIMIT_EXCEEDED: first times the number of points is 50470, and the limit is 50000: lower first",
		`checkGroups(step: HOUR, from: "2026-01-01T00:00:00Z") {totalCount}`:   "take a longer step",
		`checkGroups(from: "2026-04-01T00:00:00Z") {totalCount}`:               "BAD_USER_INPUT: from is after 2026-03-11T13:30:00Z",
		`checkGroups {total {latencyMs(quantile: 95)}}`:                        "BAD_USER_INPUT: quantile must be at least 0 and below 1",
		`checkGroups(where: {httpStatuses: [70000]}) {totalCount}`:             "BAD_USER_INPUT: httpStatuses",
		`checkGroups(after: "x") {totalCount}`:                                 "BAD_CURSOR",
		`signalGroups(signal: "stars") {totalCount}`:                           `BAD_USER_INPUT: unknown signal "stars"`,
		`checkGroups(first: 500, step: HOUR) {nodes {points {start partial}}}`: "LIMIT_EXCEEDED: the query costs",
	} {
		require.Contains(t, w.Refusal(t, "{"+query+"}", nil), want, query)
	}
}
