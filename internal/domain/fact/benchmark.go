package fact

import "time"

// BenchmarkResult is one result on a benchmark. Higher is better, unless its definition says otherwise.
// Its key is entity, benchmark, source, variant and time.
type BenchmarkResult struct {
	Entity    ID
	At        time.Time
	Benchmark string
	Source    string
	Variant   string // such as a reasoning effort
	Score     float64
}

// BoardRow is a result as a leaderboard gave it, before its model is known. All but the score is its key.
type BoardRow struct {
	Source    string
	Benchmark string
	Model     string // as the board spells it
	At        time.Time
	Score     float64
}

// The leaderboards, as the source of their results. The names are stored, so they never change.
const (
	BoardEpoch    = "epoch"
	BoardAider    = "aider"
	BoardArena    = "lmarena"
	BoardAnalysis = "artificial-analysis"
)

// Attribution is the credit that a leaderboard's results must be shown with.
type Attribution struct {
	Source    string
	Publisher string
	URL       string
	Terms     string
}

// Attributions credits every leaderboard.
var Attributions = []Attribution{
	{BoardEpoch, "Epoch AI, “AI Benchmarking Hub”", "https://epoch.ai/benchmarks", "CC BY 4.0"},
	{BoardAider, "Aider, polyglot leaderboard", "https://aider.chat/docs/leaderboards/", "Apache-2.0"},
	{BoardArena, "LMArena, leaderboard dataset", "https://huggingface.co/datasets/lmarena-ai/leaderboard-dataset", "CC BY 4.0"},
	{BoardAnalysis, "Artificial Analysis", "https://artificialanalysis.ai/", "Attribution required"},
}
