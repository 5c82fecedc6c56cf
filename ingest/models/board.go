package models

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"assay/ingest/files/cell"
	"assay/internal/domain/fact"
)

// MaxBytes is the largest reply or file of a catalogue or leaderboard. The largest real one has 5 MB.
const MaxBytes = 32 << 20

// Board is one reading of a leaderboard: each name's best run on each benchmark.
type Board struct {
	Rows     []fact.BoardRow
	Read     int
	Unusable int
	BadDates int     // runs whose date cannot be read, and which the reading dates
	Skipped  []error // why files were left out, when others could be read

	// restated are the benchmarks whose earlier results cannot stand beside this reading's: superseded, or now read another way.
	restated []string

	source string
	at     time.Time
	places map[place]int
}

// place tells a board's rows apart. The time is zero but in a file with several readings.
type place struct {
	benchmark, model string
	at               time.Time
}

// NewBoard starts an empty reading.
func NewBoard(source string, at time.Time) *Board {
	return &Board{source: source, at: fact.Moment(at), places: map[place]int{}}
}

// SetTime moves the reading to another time. Rows that came with the time of their own reading keep it.
func (b *Board) SetTime(at time.Time) {
	b.at = fact.Moment(at)
	for key, i := range b.places {
		if key.at.IsZero() {
			b.Rows[i].At = b.at
		}
	}
}

func (b *Board) add(benchmark, model string, score *float64) {
	b.addRow(fact.BoardRow{Benchmark: benchmark, Model: model}, score)
}

func (b *Board) addRow(row fact.BoardRow, score *float64) {
	b.Read++
	row.Model = strings.TrimSpace(row.Model)
	if !isLabel(row.Model) || !isLabel(row.Benchmark) || score == nil || *score < 0 || math.IsNaN(*score) || math.IsInf(*score, 0) {
		b.Unusable++
		return
	}
	key := place{row.Benchmark, row.Model, row.At}
	row.Source, row.At, row.Score = b.source, cmp.Or(row.At, b.at), rounded(row.Benchmark, *score)
	if i, seen := b.places[key]; !seen {
		b.places[key] = len(b.Rows)
		b.Rows = append(b.Rows, row)
	} else if betterRun(row, b.Rows[i]) < 0 {
		b.Rows[i] = row
	}
}

// betterRun puts the higher score first, and of equal ones the run that is known to be the earliest.
func betterRun(a, b fact.BoardRow) int {
	runAt := func(row fact.BoardRow) time.Time {
		if row.RunAt.Before(fact.Earliest) {
			return endOfTime
		}
		return row.RunAt
	}
	return cmp.Or(cmp.Compare(b.Score, a.Score), runAt(a).Compare(runAt(b)), cmp.Compare(a.Model, b.Model))
}

// runDate is zero for a run without a date.
func (b *Board) runDate(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	at, err := cell.Time(text, "")
	if err != nil || at.Before(fact.Earliest) || at.After(endOfTime) {
		b.BadDates++
		return time.Time{}
	}
	return fact.Moment(at)
}

// decimals is the precision of the coarsest copy of each benchmark that is published twice.
var decimals = map[string]int32{
	"aider_polyglot": 1, "live_bench": 2, "swe_bench_verified": 3, "gpqa_diamond": 3, "hle": 3, "scicode": 3, "critpt": 3,
}

// rounded makes two copies of one result equal. Twelve digits also drop what a change of scale leaves, as in 0.49700000000000005.
func rounded(benchmark string, score float64) float64 {
	exact, err := decimal.NewFromString(strconv.FormatFloat(score, 'g', 12, 64))
	if err != nil {
		return score
	}
	if places, copied := decimals[benchmark]; copied {
		exact = exact.Round(places)
	}
	return exact.InexactFloat64()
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
