package analytics

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// ServiceFilter picks services in the analysts' views. Empty lists ask nothing, except that IDs asks nothing only when nil.
type ServiceFilter struct {
	IDs                                                        []fact.ID
	Kinds, Providers, Health, Networks, Protocols, Tasks, Tags []string
}

// ViewQuery is a page of groups of checks, to be written as SQL that an analyst can read, run and change. Assay never runs it.
type ViewQuery struct {
	By       []Dimension
	Services ServiceFilter
	Where    CheckFilter
	Period
	Wanted
	LowerBound    bool // of the pass rate
	MinChecks     int
	OrderBy       string // a measure, as the API spells it
	Ascending     bool
	Offset, Limit int
}

// serviceColumns are those of the view services.
var serviceColumns = map[Dimension]string{
	"ENTITY": "entity", "KIND": "kind", "PROVIDER": "provider",
	"SOURCE": "sources", "NETWORK": "networks", "PROTOCOL": "protocols", "TAG": "tags", "TASK": "tasks",
}

var stepStarts = map[fact.Interval]string{
	fact.Hourly:  `toStartOfHour(at)`,
	fact.Daily:   `toStartOfDay(at)`,
	fact.Weekly:  `toDateTime(toMonday(at), 'UTC')`,
	fact.Monthly: `toDateTime(toStartOfMonth(at), 'UTC')`,
}

// SQL writes the query.
func (q ViewQuery) SQL() string {
	var names, keys []string
	for _, d := range q.By {
		name, sql := viewKey(d)
		names = append(names, name)
		if sql != name {
			sql += " AS " + name
		}
		keys = append(keys, sql)
	}
	checks := "FROM probes JOIN services USING entity\nWHERE " + strings.Join(q.conditions(), "\n    AND ")
	measures := strings.Join(q.measures(), ",\n    ")
	page := "SELECT " + strings.Join(append(slices.Clone(keys), measures), ",\n    ") + "\n" + checks + q.paging(names)
	if q.Steps == nil {
		return page
	}
	points := "SELECT " + strings.Join(append(keys, stepStarts[q.Steps.Interval]+" AS start", measures), ",\n    ") + "\n" + checks
	return "WITH " + pointsOfPage(page, points, names)
}

// pointsOfPage goes on from WITH. It keeps the points of the groups that are on the page.
func pointsOfPage(page, points string, names []string) string {
	by := listed(names, "start")
	// An IN would pass over the keys that are NULL.
	onPage := "toString(tuple(" + strings.Join(names, ", ") + "))"
	return "page AS (\n    " + strings.ReplaceAll(page, "\n", "\n    ") + "\n)\n" + points + "\nGROUP BY " + by +
		"\nHAVING " + onPage + " IN (SELECT " + onPage + " FROM page)\nORDER BY " + by
}

func viewKey(d Dimension) (name, sql string) {
	name = strings.ToLower(string(d))
	column, ofService := serviceColumns[d]
	switch sql = checkDimensions[d].sql; {
	case ofService && column == name:
		return name, name
	case ofService:
		return name, fmt.Sprintf(`arrayJoin(if(empty(%[1]s), [NULL], %[1]s))`, column)
	case d == "PASSED":
		return "verdict", sql
	case sql == name:
		return name, `nullIf(probes.` + name + `, '')`
	}
	return name, sql
}

func (q ViewQuery) conditions() []string {
	all := append([]string{"at > " + literal(q.After), "at <= " + literal(q.UpTo)}, q.Services.conditions()...)
	for _, c := range q.Where.conditions() {
		all = append(all, "probes."+c.test+literal(c.value))
	}
	return all
}

func (f ServiceFilter) conditions() (all []string) {
	if f.IDs != nil {
		all = append(all, "entity IN "+literal(clickhouse.Texts(f.IDs)))
	}
	for _, list := range []struct {
		test   string
		values []string
	}{
		{"kind IN %s", f.Kinds}, {"lower(provider) IN %s", f.Providers}, {"health IN %s", f.Health}, {"hasAny(networks, %s)", f.Networks},
		{"hasAny(protocols, %s)", f.Protocols}, {"hasAny(tasks, %s)", f.Tasks}, {"hasAll(tags, %s)", f.Tags},
	} {
		if len(list.values) > 0 {
			all = append(all, fmt.Sprintf(list.test, literal(list.values)))
		}
	}
	return all
}

func (q ViewQuery) measures() []string {
	all := []string{`count() AS checks, countIf(passed) AS passes, countIf(NOT passed) AS failures, passes / checks AS pass_rate`}
	if q.OrderBy == "PASS_RATE_LOWER_BOUND" || q.LowerBound {
		all = append(all, `greatest(0, (passes + 1.96 * 1.96 / 2 - 1.96 * sqrt(passes * failures / checks + 1.96 * 1.96 / 4)) / (checks + 1.96 * 1.96)) AS pass_rate_lower_bound`)
	}
	if q.Wanted.Services {
		all = append(all, `uniqExact(entity) AS checked_services`)
	}
	if q.MeanPassRate {
		all = append(all, `arrayAvg(mapValues(avgMap(map(entity, toUInt8(passed))))) AS mean_service_pass_rate`)
	}
	for _, quantile := range q.Quantiles {
		all = append(all, fmt.Sprintf(`quantileExact(%s)(latency_ms) AS %s`, literal(quantile), latencyColumn(quantile)))
	}
	return all
}

// latencyColumn is latency_p95_ms for 0.95, and latency_p99_9_ms for 0.999.
func latencyColumn(quantile float64) string {
	digits := strings.TrimPrefix(strconv.FormatFloat(quantile, 'f', -1, 64)+"00", "0.")
	percent := strings.TrimPrefix(digits[:2], "0") + "_" + strings.TrimRight(digits[2:], "0")
	return "latency_p" + strings.TrimSuffix(percent, "_") + "_ms"
}

var orderColumns = map[string]string{
	"CHECKS": "checks", "FAILED": "failures", "SERVICES": "checked_services", "PASS_RATE": "pass_rate",
	"PASS_RATE_LOWER_BOUND": "pass_rate_lower_bound", "LATENCY_P50": latencyColumn(0.5), "LATENCY_P95": latencyColumn(0.95),
}

func (q ViewQuery) paging(keys []string) (sql string) {
	direction := " DESC"
	if q.Ascending {
		direction = ""
	}
	var order []string
	if column, measured := orderColumns[q.OrderBy]; measured {
		order, direction = []string{column + direction}, ""
	}
	for i, key := range keys {
		if slices.Contains([]Dimension{"HOUR_OF_DAY", "HTTP_STATUS"}, q.By[i]) {
			key = "toString(" + key + ")"
		}
		order = append(order, key+direction)
	}
	if len(keys) > 0 {
		sql = "\nGROUP BY " + strings.Join(keys, ", ")
	}
	if q.MinChecks > 1 || len(keys) == 0 {
		sql += fmt.Sprint("\nHAVING checks >= ", max(1, q.MinChecks))
	}
	if len(keys) > 0 {
		sql += "\nORDER BY " + strings.Join(order, ", ")
	}
	sql += fmt.Sprint("\nLIMIT ", q.Limit)
	if q.Offset > 0 {
		sql += fmt.Sprint(" OFFSET ", q.Offset)
	}
	return sql
}

// literal spells one of a condition's values.
func literal(value any) string {
	text := func(s string) string { return strings.ReplaceAll(clickhouse.Literal(s), "\n", `\n`) }
	switch value := value.(type) {
	case time.Time:
		return text(value.UTC().Format("2006-01-02 15:04:05.999"))
	case []string:
		return "[" + strings.Join(clickhouse.Mapped(value, text), ", ") + "]"
	case []int:
		return "[" + strings.Join(clickhouse.Mapped(value, strconv.Itoa), ", ") + "]"
	}
	return fmt.Sprint(value) // a number or a truth value
}
