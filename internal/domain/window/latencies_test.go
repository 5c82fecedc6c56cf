package window

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPercentilesAreThoseOfTheSortedValues(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.Uint32Range(0, 5), rapid.Uint32Range(counted-2, counted+2), rapid.Uint32())
		values, latencies := rapid.SliceOfN(value, 1, 100).Draw(t, "values"), Latencies{}
		for _, ms := range values {
			latencies.Add(ms)
		}
		slices.Sort(values)
		require.Equal(t, [2]uint32{values[len(values)/2], values[int(0.95*float64(len(values)))]}, latencies.percentiles([2]int{50, 95}))
	})
}
