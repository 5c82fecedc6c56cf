package files

import (
	"github.com/agnivade/levenshtein"

	"assay/ingest/files/cell"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/scoring"
)

var signals = tabular("signals", "readings such as stars, downloads and prices", facts.Readings,
	[]Column{entityColumn, {Name: "signal", Required: true, Key: true}, {Name: "value", Required: true, holds: holdsNumber}, atColumn},
	func(r *Row) fact.Reading {
		return fact.Reading{Entity: r.scoredEntity(), Signal: signalName(r), Value: r.Number("value"), At: r.At()}
	})

var benchmarks = tabular("benchmarks", "results on benchmarks, where higher is better unless benchmark-definitions says otherwise", facts.BenchmarkResults,
	[]Column{
		entityColumn, {Name: "benchmark", Required: true, Key: true}, {Name: "score", Required: true, holds: holdsNumber},
		{Name: "source", Key: true}, {Name: "variant", Key: true}, atColumn,
	},
	func(r *Row) fact.BenchmarkResult {
		return fact.BenchmarkResult{
			Entity: r.scoredEntity(), Benchmark: r.Label("benchmark"), Score: r.Number("score"),
			Source: r.Label("source"), Variant: r.Label("variant"), At: r.At(),
		}
	})

func signalName(r *Row) string {
	text := r.cell("signal").Text
	signal, known := scoring.SignalNamed(text)
	if !known {
		signal, known = scoring.SignalNamed(snakeCase(text))
	}
	if !known {
		advice := ""
		if summary := &r.job.Summary; len(summary.Problems) < summary.maxProblems { // else nobody reads it
			advice = suggestSignal(snakeCase(text))
		}
		r.Refuse("signal", "unknown signal %s: %s", cell.Quote(text), advice)
	}
	return signal.Name
}

func suggestSignal(text string) string {
	advice, fewestEdits := "assay import --help lists the signals", 5
	for _, signal := range scoring.Signals() {
		if edits := levenshtein.ComputeDistance(text[:min(len(text), fact.MaxLabelLength)], signal.Name); edits < fewestEdits {
			advice, fewestEdits = "did you mean "+signal.Name+"?", edits
		}
	}
	return advice
}
