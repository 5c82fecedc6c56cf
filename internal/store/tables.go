package store

import (
	"time"

	"assay/internal/fact"
)

// Listings holds what each source says of an entity.
var Listings = Table[fact.Listing]{
	fact: "listing", table: "listing_facts", view: "listings_in_force",
	entity: func(l *fact.Listing) fact.ID { return l.Entity },
	at:     func(l *fact.Listing) time.Time { return l.At },
	keys: []column[fact.Listing]{
		col("source", func(l *fact.Listing) string { return string(l.Source) }),
		col("record_id", func(l *fact.Listing) string { return l.RecordID }),
	},
	values: []column[fact.Listing]{
		col("name", func(l *fact.Listing) string { return l.Name }),
		col("description", func(l *fact.Listing) string { return l.Description }),
		col("search_text", func(l *fact.Listing) string { return l.SearchText }),
		col("url", func(l *fact.Listing) string { return l.URL }),
		col("version", func(l *fact.Listing) string { return l.Version }),
		col("tags", func(l *fact.Listing) []string { return l.Tags }),
		col("status", func(l *fact.Listing) string { return string(l.Status) }),
		col("details", func(l *fact.Listing) string { return jsonText(l.Details) }),
	},
}

// Probes holds the checks of services.
var Probes = Table[fact.Probe]{
	fact: "probe", table: "probe_facts", view: "probes_in_force",
	entity: func(p *fact.Probe) fact.ID { return p.Entity },
	at:     func(p *fact.Probe) time.Time { return p.At },
	keys:   []column[fact.Probe]{col("location", func(p *fact.Probe) string { return p.Location })},
	values: []column[fact.Probe]{
		col("passed", func(p *fact.Probe) bool { return p.Passed }),
		col("status", func(p *fact.Probe) *uint16 { return p.Status }),
		col("latency_ms", func(p *fact.Probe) *uint32 { return p.LatencyMs }),
		col("method", func(p *fact.Probe) string { return p.Method }),
		col("verb", func(p *fact.Probe) string { return p.Verb }),
		col("reason", func(p *fact.Probe) string { return p.Reason }),
		col("protocols", func(p *fact.Probe) uint8 { return uint8(p.Protocols) }),
	},
}

// Schedules holds the changes of check intervals.
var Schedules = Table[fact.Schedule]{
	fact: "schedule", table: "schedule_facts", view: "schedules_in_force",
	entity: func(s *fact.Schedule) fact.ID { return s.Entity },
	at:     func(s *fact.Schedule) time.Time { return s.At },
	values: []column[fact.Schedule]{
		col("check_interval", func(s *fact.Schedule) string { return string(s.Interval) }),
		col("rule", func(s *fact.Schedule) string { return s.Rule }),
	},
}

// Readings holds the values of signals.
var Readings = Table[fact.Reading]{
	fact: "reading", table: "reading_facts", view: "readings_in_force",
	entity: func(r *fact.Reading) fact.ID { return r.Entity },
	at:     func(r *fact.Reading) time.Time { return r.At },
	keys:   []column[fact.Reading]{col("signal", func(r *fact.Reading) string { return r.Signal })},
	values: []column[fact.Reading]{col("value", func(r *fact.Reading) float64 { return r.Value })},
}

// BenchmarkResults holds the results on benchmarks.
var BenchmarkResults = Table[fact.BenchmarkResult]{
	fact: "benchmark", table: "benchmark_facts", view: "benchmarks_in_force",
	entity: func(b *fact.BenchmarkResult) fact.ID { return b.Entity },
	at:     func(b *fact.BenchmarkResult) time.Time { return b.At },
	keys: []column[fact.BenchmarkResult]{
		col("benchmark", func(b *fact.BenchmarkResult) string { return b.Benchmark }),
		col("source", func(b *fact.BenchmarkResult) string { return b.Source }),
		col("variant", func(b *fact.BenchmarkResult) string { return b.Variant }),
	},
	values: []column[fact.BenchmarkResult]{col("score", func(b *fact.BenchmarkResult) float64 { return b.Score })},
}

// Aliases holds the ids that became another name of an entity.
var Aliases = Table[fact.Alias]{
	fact: "alias", table: "alias_facts", view: "aliases_in_force",
	entity: func(a *fact.Alias) fact.ID { return a.Entity },
	at:     func(a *fact.Alias) time.Time { return a.At },
	values: []column[fact.Alias]{
		col("target", func(a *fact.Alias) string { return string(a.Target) }),
		col("reason", func(a *fact.Alias) string { return a.Reason }),
	},
}
