package facts

import (
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Readings holds the values of signals.
var Readings = Table[fact.Reading]{
	FactType: "reading", RawTable: "reading_facts", InForce: "readings_in_force",
	entity: func(r *fact.Reading) fact.ID { return r.Entity },
	at:     func(r *fact.Reading) time.Time { return r.At },
	keys:   []clickhouse.Column[fact.Reading]{clickhouse.Col("signal", func(r *fact.Reading) string { return r.Signal })},
	values: []clickhouse.Column[fact.Reading]{clickhouse.Col("value", func(r *fact.Reading) float64 { return r.Value })},
}

// BenchmarkResults holds the results on benchmarks.
var BenchmarkResults = Table[fact.BenchmarkResult]{
	FactType: "benchmark", RawTable: "benchmark_facts", InForce: "benchmarks_in_force",
	entity: func(b *fact.BenchmarkResult) fact.ID { return b.Entity },
	at:     func(b *fact.BenchmarkResult) time.Time { return b.At },
	keys: []clickhouse.Column[fact.BenchmarkResult]{
		clickhouse.Col("benchmark", func(b *fact.BenchmarkResult) string { return b.Benchmark }),
		clickhouse.Col("source", func(b *fact.BenchmarkResult) string { return b.Source }),
		clickhouse.Col("variant", func(b *fact.BenchmarkResult) string { return b.Variant }),
	},
	values: []clickhouse.Column[fact.BenchmarkResult]{clickhouse.Col("score", func(b *fact.BenchmarkResult) float64 { return b.Score })},
}
