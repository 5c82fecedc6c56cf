package models

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestEpochIsReadAsItsMetadataSays(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	board, err := DecodeEpoch(fstest.MapFS{
		"data/benchmark_metadata.csv": file(`benchmark,source_file,score_column,scale,superseded_by
Sums,sums.csv,Best score,1.0,Sums v2
Sums v2,sums_v2.csv,Best score,1.0,
Bash,swe_bench_bash.csv,% Resolved,0.01,
Aider,aider_polyglot_external.csv,Percent correct,0.01,
Moved,moved.csv,Accuracy,1.0,
BTF-3,,,1.0,
`),
		"data/sums.csv":                    file("Model version,Best score\na,0.3\n"),
		"data/sums_v2.csv":                 file("Model version,Runs,Release date,Best score\na,16,,0.6\n"),
		"data/swe_bench_bash.csv":          file("Model version,% Resolved\na,75\n"),
		"data/aider_polyglot_external.csv": file("Model version,Percent correct\na,61.3\n"),
		"data/moved.csv":                   file("Model version,Cost\na,12\n"),
		"data/btf3_external.csv":           file("Model version,Pooled score\na,0.5\na,0.25\n"),
	}, readAt)
	require.NoError(t, err)
	scores := map[string]float64{}
	for _, row := range board.Rows {
		scores[row.Benchmark] = row.Score
	}
	require.Equal(t, map[string]float64{"sums_v2": 0.6, "swe_bench_verified": 0.75, "aider_polyglot": 61.3, "btf3": 0.75}, scores)
	require.ErrorContains(t, board.Skipped[0], `moved.csv: no column "Accuracy"`)
}
