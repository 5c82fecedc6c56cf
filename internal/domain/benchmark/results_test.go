package benchmark

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func TestCopiesThatDifferOnlyByRoundingAreATie(t *testing.T) {
	for name, c := range map[string]struct {
		a, b             float64
		sourceA, sourceB string
		tie              bool
	}{
		"an unrounded share and its copy": {8.0 / 9, 0.889, "epoch", "epoch", true},
		"the noise of binary fractions":   {0.45799999999999996, 0.458, "epoch", "epoch", true},
		"another board's coarser copy":    {53.33, 53.3, "epoch", "aider", true},
		"two results of one board":        {54.29, 54.3, "epoch", "epoch", false},
		"two unrounded results":           {0.978285498, 0.97847432, "epoch", "aider", false},
		"a round result is not coarse":    {0.8049, 0.8, "epoch", "aider", false},
		"results without a source":        {8.0 / 9, 0.889, "", "", false},
	} {
		results := Results{}
		results.Set(fact.BenchmarkResult{Entity: "model:v/a", Benchmark: "x", Score: c.a, Source: c.sourceA})
		results.Set(fact.BenchmarkResult{Entity: "model:v/b", Benchmark: "x", Score: c.b, Source: c.sourceB})
		standings := results.Standings(nil, []fact.ID{"model:v/a", "model:v/b"})
		a, b := standings["model:v/a"][0], standings["model:v/b"][0]
		require.Equal(t, c.tie, *a.Percentile == *b.Percentile, name)
		require.InDelta(t, c.a, a.Score, 0, "the result is shown as published")
	}
}
