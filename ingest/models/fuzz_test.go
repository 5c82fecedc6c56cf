package models

import (
	"math"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func FuzzUpstreamFiles(f *testing.F) {
	f.Add([]byte(`{"data":[{"id":"vendor/large:free","name":"Large","pricing":{"prompt":"0.000001","completion":"-1"}},{"id":7}]}`))
	f.Add([]byte("- model: large\n  pass_rate_2: 61.5\n- model: small\n  pass_rate_2: .nan\n"))
	f.Add([]byte("Model version,mean_score,Release date\nlarge,0.5,2026-01-01\nsmall,Inf,\n"))
	f.Add([]byte("large: model:vendor/large\n"))
	f.Add([]byte("model,spatial,typos\nlarge,50,\nsmall,1,2\n"))
	f.Add([]byte(`{"leaderboards":[{"name":"Lite","results":[{"name":"A + b","resolved":1e1,"site":null}]}]}`))
	at := time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text []byte) {
		if catalogue, err := DecodeCatalogue(text, at); err == nil {
			for _, price := range catalogue.Prices {
				require.True(t, price.Value >= 0 && !math.IsInf(price.Value, 0), price.Value)
			}
		}
		var rows []fact.BoardRow
		if board, err := DecodeAider(text, at); err == nil {
			rows = board.Rows
		}
		if board, err := DecodeEpoch(fstest.MapFS{"gpqa_diamond.csv": {Data: text}}, at); err == nil {
			rows = append(rows, board.Rows...)
		}
		if board, err := DecodeSWEBench(text, at); err == nil {
			rows = append(rows, board.Rows...)
		}
		if board, err := DecodeLiveBench("table_2026_01_08.csv", text, nil, at); err == nil {
			rows = append(rows, board.Rows...)
		}
		for _, row := range rows {
			require.False(t, math.IsNaN(row.Score) || math.IsInf(row.Score, 0))
		}
		_, _ = DecodeEpochZip(text, at)
		_, _ = ParseAliases(text)
	})
}
