package facts

import (
	"reflect"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/testkit/dbtest"
)

func TestRowsThatAreStoredAgainAreNotAllCopied(t *testing.T) {
	db := dbtest.New(t)
	probes := make([]fact.Probe, 6*comparedRows)
	for i := range probes {
		probes[i] = fact.Probe{Entity: "service:s", At: dbtest.Midday.Add(time.Duration(i) * time.Millisecond)}
	}
	require.NoError(t, Probes.Insert(t.Context(), db, probes))
	probes[0].Passed, probes[len(probes)-1].Passed = true, true

	liveBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var mu sync.Mutex
	before, most := liveBytes(), int64(0)
	differing, err := Probes.InsertComparing(t.Context(), db, clickhouse.Rows[fact.Probe]{Count: len(probes), At: func(i int) *fact.Probe {
		if i == len(probes)-2 {
			mu.Lock()
			defer mu.Unlock()
			most = max(most, liveBytes())
		}
		return &probes[i]
	}})
	require.NoError(t, err)
	require.Equal(t, 2, differing)
	require.Less(t, most-before, int64(len(probes))*int64(reflect.TypeFor[fact.Probe]().Size()))
}
