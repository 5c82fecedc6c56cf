package derive

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestResultsAreFittedAgainOnlyWhenTheyChange(t *testing.T) {
	d := Deriver{Store: storetest.New(t)}
	day := func(n int) time.Time { return time.Date(2026, time.June, n, 0, 0, 0, 0, time.UTC) }
	enter := func(id fact.ID, at time.Time, score float64) (results []fact.BenchmarkResult) {
		for _, name := range []string{"a", "b", "c"} {
			results = append(results, fact.BenchmarkResult{Entity: id, At: at, Benchmark: name, Score: score})
		}
		storetest.Insert(t, d.Store, facts.BenchmarkResults, results...)
		return results
	}
	fitsAt := func(moments ...time.Time) (all []ratings) {
		found, err := d.ratingsAt(t.Context(), Aliases{}, moments, nil)
		require.NoError(t, err)
		for _, moment := range moments {
			all = append(all, found[ratingsWanted{moment.UnixMilli(), benchmark.Overall}])
		}
		return all
	}
	same := func(a, b ratings) bool { return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer() }
	enter("model:v/one", day(2), 1)
	enter("model:v/two", day(2), 2)
	first := fitsAt(day(3))[0]
	require.Len(t, first, 2)

	later := enter("model:v/one", day(5), 3)
	series := fitsAt(day(1), day(2), day(4), day(5), day(9))
	require.Empty(t, series[0])
	require.True(t, same(first, series[1]) && same(first, series[2]) && same(series[3], series[4]))
	require.InDelta(t, first["model:v/two"].Value, series[3]["model:v/one"].Value, 0, "they have changed places")

	_, err := facts.BenchmarkResults.Correct(t.Context(), d.Store.DB, later, fact.Amendment{Retract: true, Reason: "wrong"})
	require.NoError(t, err)
	require.True(t, same(first, fitsAt(day(9))[0]))
}
