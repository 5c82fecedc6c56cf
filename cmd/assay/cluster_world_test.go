package main

import (
	"fmt"
	"strings"
	"time"
)

// batch is one push: a kind with any parameters, and its rows.
type batch struct{ kind, rows string }

// clusterWorld is simulated facts about enough ids that each sort of them falls on both shards.
type clusterWorld struct{ now time.Time }

const clusterIDs = 12 // of each kind

func (w clusterWorld) ago(hours int) string {
	return w.now.Add(-time.Duration(hours) * time.Hour).Format(time.RFC3339)
}

// table has the header, and what rows gives for each id's number at each of the ages, in hours.
func (w clusterWorld) table(header string, ages []int, rows func(i, age int, at string) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range clusterIDs {
		for _, age := range ages {
			text.WriteString(rows(i, age, w.ago(age)) + "\n")
		}
	}
	return text.String()
}

func (w clusterWorld) probes(ages ...int) string {
	return w.table("entity,at,passed,latency_ms", ages, func(i, age int, at string) string {
		return fmt.Sprintf("x402:https://s%d.example/,%s,%t,%d", i, at, (age+i)%5 != 0, 20+7*i+age%31)
	})
}

func (w clusterWorld) signals(stars int, ages ...int) string {
	return w.table("entity,signal,value,at", ages, func(i, age int, at string) string {
		return fmt.Sprintf("app:a%d,github_stars,%d,%s\napp:old%[1]d,github_forks,%[4]d,%[3]s", i, stars+(i+1)*(500-age), at, 900-age+i)
	})
}

func (w clusterWorld) batches() []batch {
	var checks []int
	for age := 2; age < 15*24; age += 7 {
		checks = append(checks, age)
	}
	signals := w.signals(100, 220, 190, 100, 30, 3)
	return []batch{
		{"entities", w.table("entity,at,name,tags", []int{220}, func(i, _ int, at string) string {
			return fmt.Sprintf("app:a%d,%s,App %[1]d,coding|t%[3]d\nmodel:o/m%[1]d,%[2]s,Model %[1]d,", i, at, i%3)
		})},
		{"signals", signals},
		{"signals", signals},                  // a repeat
		{"signals", w.signals(77777, 100, 3)}, // which lose to the first under their keys
		{"signals?correct=mistyped", w.signals(5000, 30)},
		{"aliases", w.table("entity,at,target", []int{60}, func(i, _ int, at string) string {
			return fmt.Sprintf("app:old%d,%s,app:a%[1]d\nmodel:o/old%[1]d,%[2]s,model:o/m%[1]d", i, at)
		})},
		{"benchmarks", w.table("entity,benchmark,score,at", []int{150}, func(i, _ int, at string) string {
			return fmt.Sprintf("model:o/m%d,maths,%d,%s\nmodel:o/old%[1]d,code,%[4]d,%[3]s", i, 10+i*37%50, at, i*i%11)
		})},
		{"x402-list?at=" + w.ago(400), w.paidList()},
		{"schedules", w.table("entity,at,interval", []int{380}, func(i, _ int, at string) string {
			return fmt.Sprintf("x402:https://s%d.example/,%s,%s", i, at, []string{"hourly", "daily"}[i%2])
		})},
		{"probes", w.probes(checks...)},
		{"probes", w.probes(checks[:9]...)},
		{"probes?retract=ours", w.probes(checks[3], checks[30])},
		{"evidence", w.table("entity,at,type,origin,source,record_id,source_url,claim,sample", []int{200, 20}, func(i, age int, at string) string {
			return fmt.Sprintf("app:a%d,%s,VENDOR_REPORTED,external,vendor,r%d,https://vendor.example/,works,ten runs", i, at, age)
		})},
	}
}

func (w clusterWorld) paidList() string {
	var items []string
	for i := range clusterIDs {
		items = append(items, fmt.Sprintf(`{"resource": "https://s%d.example/", "type": "http", "accepts": [{"scheme": "exact", "network": "base", "amount": "%d",
			"asset": "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", "payTo": "0x5151515151515151515151515151515151515151"}]}`, i, 1000*(i+1)))
	}
	return `{"items": [` + strings.Join(items, ",") + `]}`
}

// questions are GraphQL queries whose answers do not depend on when facts arrived.
func (w clusterWorld) questions() []string {
	const figures = `{totalCount nodes {id name tags aliases corrected firstSeenAt price {usd} evidenceTypes
		score {value rank change(over: WEEK) rankChange(over: DAY) pillars {value}} signals {signal value} benchmarks {benchmark score percentile entrants}
		availability {health passed failed expected missed passRateLowerBound latencyP50Ms latencyP95Ms}}}`
	span := fmt.Sprintf(`from: %q, to: %q`, w.ago(200), w.ago(1))
	return []string{
		`{entities(first: 100) ` + figures + `}`,
		fmt.Sprintf(`{entities(first: 100, asOf: %q) %s}`, w.ago(80), figures),
		`{entities(first: 8, filter: {kinds: [APPLICATION]}) {nodes {id signalSeries(signal: "github_forks", ` + span + `) {value} scoreSeries(` + span + `) {value}
			corrections {fact factAt retracted reason} evidence(first: 5) {totalCount nodes {type observedAt recordId}}}}}`,
		`{entities(first: 8, filter: {kinds: [X402_SERVICE]}) {nodes {id probeSeries(` + span + `) {passed failed latencyP95Ms} checkDays {passed failed missed}
			service {probes(first: 5) {at passed latencyMs} outages(first: 5) {start end failedChecks}}}}}`,
		`{checkSeries(` + span + `) {group points {services passed failed latencyP50Ms}} stats {kind services checked24h passed24h}
			recentEvidence(first: 15) {entity {id} observedAt} movers(over: WEEK) {entity {id} change} indexes {id value members {entity {id}}}}`,
		feedQuestion,
	}
}

// The feed is in the order of arrival, which differs between shards.
const feedQuestion = `{changes(first: 500) {nodes {type entityId subject scoreAfter}}}`

// analystQueries read the views that have rows in this world, with a join and a subquery across shards.
func (w clusterWorld) analystQueries() []string {
	moment := `(t = parseDateTimeBestEffort('` + w.ago(80) + `'))`
	queries := []string{
		`SELECT * FROM scores AS a JOIN entities AS b ON a.rank = length(b.name)`,
		`SELECT entity, benchmark FROM benchmark_results WHERE score IN (SELECT max(score) FROM benchmark_results GROUP BY benchmark)`,
		`SELECT * FROM score_history WHERE at <= parseDateTimeBestEffort('` + w.ago(1) + `')`,
	}
	for _, view := range strings.Fields(`entities scores score_contributions windows prices offers probes schedules readings benchmark_results
		evidence registry_usage report_figures`) {
		queries = append(queries, `SELECT * EXCEPT (stored_at) FROM `+view)
	}
	return append(queries, `SELECT * FROM scores_as_of`+moment, `SELECT * FROM windows_as_of`+moment)
}
