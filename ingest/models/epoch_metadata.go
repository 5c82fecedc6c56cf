package models

import (
	"bytes"
	"encoding/csv"
	"errors"
	"path"
	"strings"
)

const epochMetadataFile = "benchmark_metadata.csv"

// epochEntry is what an export says of one of its files. Exports from before September 2026 say nothing.
type epochEntry struct {
	scoreColumn string
	scale       float64 // turns a score into a fraction; 0 if not stated
	superseded  bool
}

// fullMarks is the scale of the benchmarks that two files or two leaderboards share. The others keep their publisher's.
var fullMarks = map[string]float64{"aider_polyglot": 100, "swe_bench_verified": 1, "gpqa_diamond": 1, "hle": 1, "scicode": 1, "critpt": 1}

// errorRates are the benchmarks on which lower is better, from 0 to 1. The export does not mark them.
var errorRates = map[string]bool{"btf3": true}

// convert makes a published score one of which higher is better, on the benchmark's scale.
func (e epochEntry) convert(benchmark string, score float64) float64 {
	if errorRates[benchmark] {
		return 1 - score
	}
	if full, shared := fullMarks[benchmark]; shared && e.scale > 0 {
		return score * (e.scale * full)
	}
	return score
}

// decodeEpochMetadata gives the entries by file name, in lower case.
func decodeEpochMetadata(text []byte) (map[string]epochEntry, error) {
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 || columnNamed(rows[0], "source_file") < 0 {
		return nil, errors.New(`it is no CSV file with a "source_file" column: give it as Epoch AI publishes it`)
	}
	entries := map[string]epochEntry{}
	for _, row := range rows[1:] {
		cell := func(name string) string { return cellOf(row, columnNamed(rows[0], name)) }
		entry := epochEntry{scoreColumn: cell("score_column"), superseded: cell("superseded_by") != ""}
		if scale := number(cell("scale")); scale != nil {
			entry.scale = *scale
		}
		entries[strings.ToLower(path.Base(cell("source_file")))] = entry
	}
	return entries, nil
}
