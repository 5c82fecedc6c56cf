package generations

import (
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/scoring"
)

// Reach is whose figures a fact can change.
type Reach uint8

// From the narrowest. Facts of wide reach should be rare, since each costs a long refresh.
const (
	ReachesOwn    Reach = iota // its own entity's
	ReachesScores              // every scored entity's
	ReachesAll
)

// watchedTable tells the refresher how one fact table bears on the figures.
// The table needs `at` and `stored_at`, and unless it ReachesAll, `entity` and `entity_hash`.
type watchedTable struct {
	fact  string
	table string
	reach Reach
	// echoes are the distances after a fact's date at which it changes a figure; 0 for the date itself.
	echoes []time.Duration
	// lapse is a column of times, and how long after it the fact stops counting.
	lapse      string
	lapseAfter time.Duration
	// inForce is the table with corrections applied, if its facts make an entity exist. It needs `entity`, `entity_hash` and `at`.
	inForce string
	// dates stands in for the table where only the earliest date of each entity is asked for.
	dates string
}

var atOnce = []time.Duration{0}

var watchedTables = []watchedTable{
	{fact: facts.Listings.Fact, table: facts.Listings.Name, echoes: scoreMoments(), inForce: facts.Listings.View},
	{fact: facts.Schedules.Fact, table: facts.Schedules.Name, echoes: atOnce, inForce: facts.Schedules.View},
	{
		fact: facts.Probes.Fact, table: facts.Probes.Name, echoes: atOnce, lapse: "at", lapseAfter: entity.WindowLength,
		inForce: `(SELECT entity_hash, entity, first_at AS at FROM probe_weeks FINAL WHERE probes > 0)`,
		dates:   `(SELECT entity_hash, entity, first_at AS at FROM probe_weeks WHERE probes > 0)`,
	},
	{fact: facts.Terms.Fact, table: facts.Terms.Name, echoes: []time.Duration{0, entity.TermsPeriod}},
	{fact: facts.Presences.Fact, table: facts.Presences.Name, echoes: atOnce, lapse: "assumeNotNull(last_seen_at)", lapseAfter: entity.ListedGrace},
	{fact: facts.Readings.Fact, table: facts.Readings.Name, echoes: readingEchoes(), inForce: facts.Readings.View},
	{fact: facts.BenchmarkResults.Fact, table: facts.BenchmarkResults.Name, reach: ReachesScores, echoes: scoreMoments(), inForce: facts.BenchmarkResults.View},
	{fact: facts.Aliases.Fact, table: facts.Aliases.Name, reach: ReachesScores, echoes: atOnce, inForce: facts.Aliases.View},
	{fact: facts.Evidence.Fact, table: facts.Evidence.Name, echoes: atOnce, inForce: facts.Evidence.View},
	{fact: facts.ConnectionChecks.Fact, table: facts.ConnectionChecks.Name, echoes: atOnce},
	{fact: facts.DocumentChecks.Fact, table: facts.DocumentChecks.Name, echoes: atOnce},
	{fact: facts.Statements.Fact, table: facts.Statements.Name, echoes: atOnce},
	{fact: "editorial", table: "editorial_facts", reach: ReachesAll, echoes: atOnce},
}

// WatchedFacts lists the types of fact that bear on the figures.
func WatchedFacts() []string {
	return clickhouse.Mapped(watchedTables, func(w watchedTable) string { return w.fact })
}

// scoreMoments are how long before a generation's moment its scores are computed.
func scoreMoments() []time.Duration {
	return append([]time.Duration{0}, clickhouse.Mapped(entity.Periods[:], entity.Period.Duration)...)
}

// readingEchoes are when a reading enters each look back of each score, and when it grows too old for it.
func readingEchoes() []time.Duration {
	var echoes []time.Duration
	for _, moment := range scoreMoments() {
		for _, back := range scoring.Lookbacks() {
			for _, signal := range scoring.Signals() {
				echoes = append(echoes, moment+back, moment+back+signal.MaxAge)
			}
		}
	}
	slices.Sort(echoes)
	return slices.Compact(echoes)
}

func reachOf(factType string) Reach {
	for _, w := range watchedTables {
		if w.fact == factType {
			return w.reach
		}
	}
	return ReachesOwn
}
