package models

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"assay/internal/domain/fact"
)

// MaxBytes is the largest reply or file of a catalogue or leaderboard. The largest real one has 2 MB.
const MaxBytes = 32 << 20

// Board is one reading of a leaderboard: each name's best score on each benchmark.
// All rows carry the time of the reading, so that the best effort of a model stands for it.
type Board struct {
	Rows     []fact.BoardRow
	Read     int
	Unusable int
	Skipped  []error // why files were left out, when others could be read

	// restated are the benchmarks whose earlier results cannot stand beside this reading's: superseded, or now read another way.
	restated []string

	source string
	at     time.Time
	places map[[2]string]int
}

// NewBoard starts an empty reading.
func NewBoard(source string, at time.Time) *Board {
	return &Board{source: source, at: fact.Moment(at), places: map[[2]string]int{}}
}

func (b *Board) add(benchmark, model string, score *float64) {
	b.Read++
	model = strings.TrimSpace(model)
	if !isLabel(model) || !isLabel(benchmark) || score == nil || *score < 0 || math.IsNaN(*score) || math.IsInf(*score, 0) {
		b.Unusable++
		return
	}
	key := [2]string{benchmark, model}
	if i, seen := b.places[key]; seen {
		b.Rows[i].Score = max(b.Rows[i].Score, *score)
		return
	}
	b.places[key] = len(b.Rows)
	b.Rows = append(b.Rows, fact.BoardRow{Source: b.source, Benchmark: benchmark, Model: model, At: b.at, Score: *score})
}

func isLabel(text string) bool {
	return text != "" && utf8.ValidString(text) && utf8.RuneCountInString(text) <= fact.MaxLabelLength
}

// copies gives one name to a benchmark that is published twice, on the same scale.
var copies = map[string]string{
	"swe_bench_bash": "swe_bench_verified",
	"gpqa":           "gpqa_diamond",
}

// benchmarkName is false for a composite or a rescaled copy, which only repeats other benchmarks.
func benchmarkName(published string) (string, bool) {
	name := strings.ToLower(published)
	if original, copied := copies[name]; copied {
		name = original
	}
	return name, !strings.HasSuffix(name, "_index") && !strings.HasSuffix(name, "_normalized")
}

func number(text string) *float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	return &value
}
