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

// BoardRow is a result as a leaderboard gave it, before its model is known. Its key is source, benchmark, model and time.
type BoardRow struct {
	Source     string
	Benchmark  string
	Model      string    // as the board spells it
	At         time.Time // of the reading
	Score      float64
	RunAt      time.Time // before Earliest if the board does not say
	Repository ID        // that an agent's row links to
}

// Dated tells whether the board gives a time for the run that can be true.
func (r BoardRow) Dated() bool { return !r.RunAt.Before(Earliest) && !r.RunAt.After(r.At) }

// ResultAt is the time of the run, or else of the reading.
func (r BoardRow) ResultAt() time.Time {
	if r.Dated() {
		return r.RunAt
	}
	return r.At
}

// The leaderboards, as the source of their results. The names are stored, so they never change.
const (
	BoardEpoch     = "epoch"
	BoardAider     = "aider"
	BoardArena     = "lmarena"
	BoardAnalysis  = "artificial-analysis"
	BoardLiveBench = "livebench"
	BoardSWEBench  = "swe-bench"
)

// Attribution is the credit that a source's results or readings must be shown with.
type Attribution struct {
	Source    string
	Publisher string
	URL       string
	Terms     string
}

// Attributions credits every leaderboard, and the collectors whose upstreams ask for that.
var Attributions = []Attribution{
	{BoardEpoch, "Epoch AI, “AI Benchmarking Hub”", "https://epoch.ai/benchmarks", "CC BY 4.0"},
	{BoardAider, "Aider, polyglot leaderboard", "https://aider.chat/docs/leaderboards/", "Apache-2.0"},
	{BoardArena, "LMArena, leaderboard dataset", "https://huggingface.co/datasets/lmarena-ai/leaderboard-dataset", "CC BY 4.0"},
	{BoardAnalysis, "Artificial Analysis", "https://artificialanalysis.ai/", "Attribution required"},
	{BoardLiveBench, "LiveBench", "https://livebench.ai/", "CC BY-SA 4.0"},
	{BoardSWEBench, "SWE-bench, leaderboards", "https://www.swebench.com/", "CC BY-NC 4.0"},
	{"openrouter-tokens", "Source: OpenRouter (openrouter.ai/rankings)", "https://openrouter.ai/rankings", "CC BY 4.0; add “as of” and the date of the reading"},
	{"stackoverflow", "Stack Overflow", "https://stackoverflow.com/", "Attribution required"},
	{"news", "The GDELT Project", "https://www.gdeltproject.org/", "Attribution required"},
	{"product-hunt", "Product Hunt", "https://www.producthunt.com/", "Non-commercial use, with a link"},
}
