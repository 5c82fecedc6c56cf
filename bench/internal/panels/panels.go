// Package panels is the benchmark's dashboard: twenty questions, each in GraphQL and in plain SQL.
//
// The SQL reads the raw probes and readings, and a table `listed` with each entity's id, kind, provider, name and tags.
// No panel shows a score, since plain SQL cannot compute one.
package panels

import (
	"strings"
	"time"

	"assay/internal/domain/fact"
)

// Panel is one question. Its reply has Mark once for each row of the SQL's result.
type Panel struct {
	Name, GraphQL, SQL string
	Mark               string
}

// Dialect is how a database spells what the panels need. Both call an entity's number `service`.
type Dialect struct {
	Probes, Readings string
	P95, LastPassed  string
	LastValue        string
	EachTag          string // follows `FROM listed`, and gives the column `tag`
	HasSearchTag     string
}

// The dialects.
var (
	ClickHouse = Dialect{
		Probes:   `(SELECT entity_hash AS service, at, passed, latency_ms, reason FROM probe_facts FINAL) AS probes`,
		Readings: `(SELECT entity_hash AS service, at, signal, value FROM reading_facts FINAL) AS readings`,
		P95:      `quantileExact(0.95)(latency_ms)`, LastPassed: `argMax(passed, at)`, LastValue: `argMax(value, at)`,
		EachTag: `ARRAY JOIN tags AS tag`, HasSearchTag: `has(tags, 'search')`,
	}
	PostgreSQL = Dialect{
		Probes: `probes`, Readings: `readings`,
		P95:        `percentile_disc(0.95) WITHIN GROUP (ORDER BY latency_ms)`,
		LastPassed: `coalesce(max(at) FILTER (WHERE passed) = max(at), false)`, LastValue: `(array_agg(value ORDER BY at DESC))[1]`,
		EachTag: `CROSS JOIN unnest(tags) AS tag`, HasSearchTag: `'search' = ANY(tags)`,
	}
)

// Subjects are what the panels about one thing are about.
type Subjects struct {
	Service, Application fact.ID
	Provider             string
}

const (
	figures = `{nodes{id name availability{health passRate latencyP95Ms}}}`

	lowerBound = `(passes + 1.9208 - 1.96 * sqrt(passes * (checks - passes) / checks + 0.9604)) / (checks + 3.8416)`
	counts     = `count(*) AS checks, count(*) FILTER (WHERE passed) AS passes`
)

// windows is each service's figures, for those that a condition on `listed` picks.
func windows(columns, of string) string {
	return `(SELECT service, ` + columns + ` FROM $probes WHERE at > $month AND service IN (SELECT service FROM listed WHERE ` + of + `) GROUP BY service) AS w
		JOIN listed USING (service)`
}

// lately is each service's last verdict. A check over three hours old has none.
const lately = `(SELECT service, $last_passed AS passing FROM $probes WHERE at > $hours GROUP BY service) AS w JOIN listed USING (service)`

func list(name, arguments, sql string) Panel {
	return Panel{name, `{entities(` + arguments + `)` + figures + `}`, `SELECT id, name` + sql + ` LIMIT 25`, `"id":`}
}

func facet(name, filter, by, sql string) Panel {
	return Panel{name, `{entities(filter:{` + filter + `},first:0){facet(by:` + by + `){value count}}}`, sql + ` GROUP BY 1 ORDER BY 2 DESC LIMIT 25`, `"value":`}
}

var all = []Panel{
	list("the most reliable x402 services", `filter:{kinds:[X402_SERVICE]},orderBy:PASS_RATE_LOWER_BOUND`,
		`, passes, checks FROM `+windows(counts, `kind = 'X402_SERVICE'`)+` ORDER BY `+lowerBound+` DESC, id`),
	list("the least reliable MCP servers", `filter:{kinds:[MCP_SERVER]},orderBy:PASS_RATE_LOWER_BOUND,reverse:true`,
		`, passes, checks FROM `+windows(counts, `kind = 'MCP_SERVER'`)+` ORDER BY `+lowerBound+`, id`),
	list("the fastest services for search", `filter:{tags:["search"]},orderBy:LATENCY_P95`, `, p95 FROM `+windows(`$p95 AS p95`, `$has_search_tag`)+` ORDER BY p95, id`),
	list("the slowest MCP servers", `filter:{kinds:[MCP_SERVER]},orderBy:LATENCY_P95,reverse:true`,
		`, p95 FROM `+windows(`$p95 AS p95`, `kind = 'MCP_SERVER'`)+` ORDER BY p95 DESC, id`),
	list("failing now", `filter:{health:[FAILING]}`, ` FROM `+lately+` WHERE NOT passing ORDER BY id`),
	list("the newest", `orderBy:NEWEST`, ` FROM listed ORDER BY first_seen DESC, id`),
	list("one provider's services", `filter:{providers:["$provider"]}`, `, passes, checks, p95 FROM `+windows(counts+`, $p95 AS p95`, `provider = '$provider'`)+` ORDER BY id`),

	facet("tags", ``, `TAG`, `SELECT tag, count(*) FROM listed $each_tag`),
	facet("providers of x402 services", `kinds:[X402_SERVICE]`, `PROVIDER`, `SELECT provider, count(*) FROM listed WHERE kind = 'X402_SERVICE'`),
	facet("kinds of the passing", `health:[PASSING]`, `KIND`, `SELECT kind, count(*) FROM `+lately+` WHERE passing`),
	facet("tags of the failing", `health:[FAILING]`, `TAG`, `SELECT tag, count(*) FROM `+lately+` $each_tag WHERE NOT passing`),

	{
		"one service by day", `{entity(id:"$service"){probeSeries{start passRate latencyP95Ms}}}`,
		`SELECT date_trunc('day', at), ` + counts + `, $p95 FROM $probes WHERE at > $month AND service IN (SELECT service FROM listed WHERE id = '$service') GROUP BY 1`, `"start":`,
	},
	{
		"one application's stars", `{entity(id:"$application"){signalSeries(signal:"github_stars"){start value}}}`,
		`SELECT date_trunc('day', at), $last_value FROM $readings
			WHERE at > $month AND signal = 'github_stars' AND service IN (SELECT service FROM listed WHERE id = '$application') GROUP BY 1`, `"start":`,
	},
	{
		"one provider by day", `{checkSeries(groupBy:PROVIDER,filter:{providers:["$provider"]}){points{start passRate latencyP95Ms}}}`,
		`SELECT date_trunc('day', at), ` + counts + `, $p95 FROM $probes WHERE at > $month AND service IN (SELECT service FROM listed WHERE provider = '$provider') GROUP BY 1`, `"start":`,
	},
	{
		"all checks by day", `{checkGroups(step:DAY){nodes{points{start measures{checks passRate}}}}}`,
		`SELECT date_trunc('day', at), ` + counts + ` FROM $probes WHERE at > $month GROUP BY 1`, `"start":`,
	},

	{
		"pass rate by provider", `{checkGroups(by:[PROVIDER]){nodes{key total{checks passRate}}}}`,
		`SELECT provider, ` + counts + ` FROM $probes JOIN listed USING (service) WHERE at > $month GROUP BY 1 ORDER BY 2 DESC LIMIT 25`, `"key":`,
	},
	{
		"pass rate by kind and week", `{checkGroups(by:[KIND],step:WEEK){nodes{points{start measures{checks passRate}}}}}`,
		`SELECT kind, date_trunc('week', at), ` + counts + ` FROM $probes JOIN listed USING (service) WHERE at > $month GROUP BY 1, 2`, `"start":`,
	},
	{
		"the day's failures by reason", `{checkGroups(by:[REASON],where:{passed:false},from:"$yesterday"){nodes{key total{checks}}}}`,
		`SELECT reason, count(*) FROM $probes WHERE at > $day AND NOT passed GROUP BY 1`, `"key":`,
	},
	{
		"the day's latency by kind", `{checkGroups(by:[KIND],from:"$yesterday"){nodes{key total{latencyMs(quantile:0.95)}}}}`,
		`SELECT kind, $p95 FROM $probes JOIN listed USING (service) WHERE at > $day GROUP BY 1`, `"key":`,
	},
	{
		"stars by tag", `{signalGroups(signal:"github_stars",by:[TAG]){nodes{key total{sum}}}}`,
		`SELECT tag, sum(stars) FROM (SELECT service, $last_value AS stars FROM $readings WHERE at > $month AND signal = 'github_stars' GROUP BY service) AS r
			JOIN listed USING (service) $each_tag GROUP BY 1`, `"key":`,
	},
}

// At gives the panels for a moment. The subjects must need no quoting.
func At(now time.Time, d Dialect, about Subjects) []Panel {
	before := func(span time.Duration) string { return `'` + now.Add(-span).UTC().Format(time.DateTime) + `'` }
	const day = 24 * time.Hour
	fill := strings.NewReplacer(
		"$probes", d.Probes, "$readings", d.Readings, "$p95", d.P95, "$last_passed", d.LastPassed, "$last_value", d.LastValue,
		"$each_tag", d.EachTag, "$has_search_tag", d.HasSearchTag, "$month", before(30*day), "$day", before(day), "$hours", before(3*time.Hour),
		"$yesterday", now.Add(-day).UTC().Format(time.RFC3339), "$service", string(about.Service), "$application", string(about.Application), "$provider", about.Provider,
	)
	panels := make([]Panel, len(all))
	for i, p := range all {
		panels[i] = Panel{p.Name, fill.Replace(p.GraphQL), fill.Replace(p.SQL), p.Mark}
	}
	return panels
}
