package facts

import (
	"context"
	"maps"
	"time"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// The operator's definitions of benchmarks, as a type of fact and as a table.
const BenchmarkDefinitionsFact, BenchmarkDefinitionsTable = "benchmark definitions", "benchmark_definition_facts"

func (s Store) ownBenchmarks(ctx context.Context) (own benchmark.Catalogue, err error) {
	err = s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT definitions FROM benchmark_definition_facts ORDER BY stored_at DESC LIMIT 1`}, clickhouse.JSONInto(&own))
	return own, err
}

// Benchmarks gives the built-in definitions with the operator's. They hold for every moment.
func (s Store) Benchmarks(ctx context.Context) (benchmark.Catalogue, error) {
	own, err := s.ownBenchmarks(ctx)
	return benchmark.BuiltIn().With(own), err
}

// DefineBenchmarks replaces the operator's definitions. They are dated before every result, so that all past figures follow them.
func (s Store) DefineBenchmarks(ctx context.Context, own benchmark.Catalogue) error {
	current, err := s.ownBenchmarks(ctx)
	if err != nil || maps.Equal(current, own) {
		return err
	}
	return clickhouse.Insert(ctx, s.db, BenchmarkDefinitionsTable, []benchmark.Catalogue{own}, []clickhouse.Column[benchmark.Catalogue]{
		clickhouse.Col("at", func(*benchmark.Catalogue) time.Time { return fact.Earliest }),
		clickhouse.Col("definitions", clickhouse.JSONText[*benchmark.Catalogue]),
	})
}
