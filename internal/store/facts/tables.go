package facts

import (
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Listings holds what each source says of an entity.
var Listings = Table[fact.Listing]{
	Fact: "listing", Name: "listing_facts", View: "listings_in_force",
	entity: func(l *fact.Listing) fact.ID { return l.Entity },
	at:     func(l *fact.Listing) time.Time { return l.At },
	keys: []clickhouse.Column[fact.Listing]{
		clickhouse.Col("source", func(l *fact.Listing) string { return string(l.Source) }),
		clickhouse.Col("record_id", func(l *fact.Listing) string { return l.RecordID }),
	},
	values: []clickhouse.Column[fact.Listing]{
		clickhouse.Col("name", func(l *fact.Listing) string { return l.Name }),
		clickhouse.Col("description", func(l *fact.Listing) string { return l.Description }),
		clickhouse.Col("search_text", func(l *fact.Listing) string { return l.SearchText }),
		clickhouse.Col("url", func(l *fact.Listing) string { return l.URL }),
		clickhouse.Col("version", func(l *fact.Listing) string { return l.Version }),
		clickhouse.Col("tags", func(l *fact.Listing) []string { return l.Tags }),
		clickhouse.Col("status", func(l *fact.Listing) string { return string(l.Status) }),
		clickhouse.Col("details", func(l *fact.Listing) string { return clickhouse.JSONText(l.Details) }),
	},
}

// Probes holds the checks of services.
var Probes = Table[fact.Probe]{
	Fact: "probe", Name: "probe_facts", View: "probes_in_force",
	entity: func(p *fact.Probe) fact.ID { return p.Entity },
	at:     func(p *fact.Probe) time.Time { return p.At },
	keys:   []clickhouse.Column[fact.Probe]{clickhouse.Col("location", func(p *fact.Probe) string { return p.Location })},
	values: []clickhouse.Column[fact.Probe]{
		clickhouse.Col("passed", func(p *fact.Probe) bool { return p.Passed }),
		clickhouse.Col("status", func(p *fact.Probe) *uint16 { return p.Status }),
		clickhouse.Col("latency_ms", func(p *fact.Probe) *uint32 { return p.LatencyMs }),
		clickhouse.Col("method", func(p *fact.Probe) string { return p.Method }),
		clickhouse.Col("verb", func(p *fact.Probe) string { return p.Verb }),
		clickhouse.Col("reason", func(p *fact.Probe) string { return p.Reason }),
		clickhouse.Col("protocols", func(p *fact.Probe) uint8 { return uint8(p.Protocols) }),
	},
}

// Schedules holds the changes of check intervals.
var Schedules = Table[fact.Schedule]{
	Fact: "schedule", Name: "schedule_facts", View: "schedules_in_force",
	entity: func(s *fact.Schedule) fact.ID { return s.Entity },
	at:     func(s *fact.Schedule) time.Time { return s.At },
	values: []clickhouse.Column[fact.Schedule]{
		clickhouse.Col("check_interval", func(s *fact.Schedule) string { return string(s.Interval) }),
		clickhouse.Col("rule", func(s *fact.Schedule) string { return s.Rule }),
	},
}

// Readings holds the values of signals.
var Readings = Table[fact.Reading]{
	Fact: "reading", Name: "reading_facts", View: "readings_in_force",
	entity: func(r *fact.Reading) fact.ID { return r.Entity },
	at:     func(r *fact.Reading) time.Time { return r.At },
	keys:   []clickhouse.Column[fact.Reading]{clickhouse.Col("signal", func(r *fact.Reading) string { return r.Signal })},
	values: []clickhouse.Column[fact.Reading]{clickhouse.Col("value", func(r *fact.Reading) float64 { return r.Value })},
}

// BenchmarkResults holds the results on benchmarks.
var BenchmarkResults = Table[fact.BenchmarkResult]{
	Fact: "benchmark", Name: "benchmark_facts", View: "benchmarks_in_force",
	entity: func(b *fact.BenchmarkResult) fact.ID { return b.Entity },
	at:     func(b *fact.BenchmarkResult) time.Time { return b.At },
	keys: []clickhouse.Column[fact.BenchmarkResult]{
		clickhouse.Col("benchmark", func(b *fact.BenchmarkResult) string { return b.Benchmark }),
		clickhouse.Col("source", func(b *fact.BenchmarkResult) string { return b.Source }),
		clickhouse.Col("variant", func(b *fact.BenchmarkResult) string { return b.Variant }),
	},
	values: []clickhouse.Column[fact.BenchmarkResult]{clickhouse.Col("score", func(b *fact.BenchmarkResult) float64 { return b.Score })},
}

// Aliases holds the ids that became another name of an entity.
var Aliases = Table[fact.Alias]{
	Fact: "alias", Name: "alias_facts", View: "aliases_in_force",
	entity: func(a *fact.Alias) fact.ID { return a.Entity },
	at:     func(a *fact.Alias) time.Time { return a.At },
	values: []clickhouse.Column[fact.Alias]{
		clickhouse.Col("target", func(a *fact.Alias) string { return string(a.Target) }),
		clickhouse.Col("reason", func(a *fact.Alias) string { return a.Reason }),
	},
}
