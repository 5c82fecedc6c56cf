package fact

import "time"

// Reading is one value of a signal. Its key is entity, signal and time.
type Reading struct {
	Entity ID
	At     time.Time
	Signal string
	Value  float64
}

// BenchmarkResult is one result on a benchmark; higher is better.
// Its key is entity, benchmark, source, variant and time.
type BenchmarkResult struct {
	Entity    ID
	At        time.Time
	Benchmark string
	Source    string
	Variant   string // such as a reasoning effort
	Score     float64
}
