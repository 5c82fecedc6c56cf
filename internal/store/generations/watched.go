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
	ReachesScores              // those of the entities with benchmark results or aliases
	ReachesAll
)

// watchedTable tells the refresher how one fact table bears on the figures.
// The table needs `at` and `stored_at`, and unless it ReachesAll, `entity` and `entity_hash`.
type watchedTable struct {
	fact  string
	table string
	reach Reach
	// recomputeOffsets are the distances after a fact's date at which it changes a figure; 0 for the date itself.
	recomputeOffsets []time.Duration
	// The fact stops counting expiresAfter the time in expiryColumn.
	expiryColumn string
	expiresAfter time.Duration
	// inForce is the table with corrections applied, if its facts make an entity exist. It needs `entity`, `entity_hash` and `at`.
	inForce string
	// dates stands in for the table where only the earliest date of each entity is asked for.
	dates string
}

var atOnce = []time.Duration{0}

var watchedTables = []watchedTable{
	{fact: facts.Listings.FactType, table: facts.Listings.RawTable, recomputeOffsets: scoreMoments(), inForce: facts.Listings.InForce},
	{fact: facts.Schedules.FactType, table: facts.Schedules.RawTable, recomputeOffsets: atOnce, inForce: facts.Schedules.InForce},
	{
		fact: facts.Probes.FactType, table: facts.Probes.RawTable, recomputeOffsets: atOnce, expiryColumn: "at", expiresAfter: entity.WindowLength,
		inForce: `(SELECT entity_hash, entity, first_at AS at FROM probe_weeks FINAL WHERE probes > 0)`,
		dates:   `(SELECT entity_hash, entity, first_at AS at FROM probe_weeks WHERE probes > 0)`,
	},
	{fact: facts.Terms.FactType, table: facts.Terms.RawTable, recomputeOffsets: []time.Duration{0, entity.TermsPeriod}},
	{fact: facts.Presences.FactType, table: facts.Presences.RawTable, recomputeOffsets: atOnce, expiryColumn: "assumeNotNull(last_seen_at)", expiresAfter: entity.ListedGrace},
	{fact: facts.Readings.FactType, table: facts.Readings.RawTable, recomputeOffsets: readingOffsets(), inForce: facts.Readings.InForce},
	{fact: facts.BenchmarkResults.FactType, table: facts.BenchmarkResults.RawTable, reach: ReachesScores, recomputeOffsets: scoreMoments(), inForce: facts.BenchmarkResults.InForce},
	{fact: facts.Aliases.FactType, table: facts.Aliases.RawTable, reach: ReachesScores, recomputeOffsets: atOnce, inForce: facts.Aliases.InForce},
	{fact: facts.Evidence.FactType, table: facts.Evidence.RawTable, recomputeOffsets: atOnce, inForce: facts.Evidence.InForce},
	{fact: facts.ConnectionChecks.FactType, table: facts.ConnectionChecks.RawTable, recomputeOffsets: atOnce},
	{fact: facts.ToolListings.FactType, table: facts.ToolListings.RawTable, recomputeOffsets: atOnce, inForce: facts.ToolListings.InForce},
	{fact: facts.DocumentChecks.FactType, table: facts.DocumentChecks.RawTable, recomputeOffsets: atOnce},
	{fact: facts.Statements.FactType, table: facts.Statements.RawTable, recomputeOffsets: atOnce},
	{fact: facts.BenchmarkDefinitionsFact, table: facts.BenchmarkDefinitionsTable, reach: ReachesAll, recomputeOffsets: atOnce},
	{fact: "editorial", table: "editorial_facts", reach: ReachesAll, recomputeOffsets: atOnce},
}

// WatchedFacts lists the types of fact that bear on the figures.
func WatchedFacts() []string {
	return clickhouse.Mapped(watchedTables, func(w watchedTable) string { return w.fact })
}

// scoreMoments are how long before a generation's moment its scores are computed.
func scoreMoments() []time.Duration {
	return append([]time.Duration{0}, clickhouse.Mapped(entity.Periods[:], entity.Period.Duration)...)
}

// readingOffsets are when a reading enters each look back of each score, and when it grows too old for it.
func readingOffsets() []time.Duration {
	var recomputeOffsets []time.Duration
	for _, moment := range scoreMoments() {
		for _, back := range scoring.Lookbacks() {
			for _, signal := range scoring.Signals() {
				recomputeOffsets = append(recomputeOffsets, moment+back, moment+back+signal.MaxAge)
			}
		}
	}
	slices.Sort(recomputeOffsets)
	return slices.Compact(recomputeOffsets)
}

func reachOf(factType string) Reach {
	for _, w := range watchedTables {
		if w.fact == factType {
			return w.reach
		}
	}
	return ReachesOwn
}
