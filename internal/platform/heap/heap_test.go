package heap

import (
	"context"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheLimitLeavesRoomAboveTheLiveHeap(t *testing.T) {
	for live, limit := range map[int64]int64{0: 820, 300: 820, 600: 820, 800: 1064, 20_000: 25_064} {
		require.Equal(t, limit<<20, limitFor(live<<20), live)
	}
}

func TestASmallHeapGrowsToTheLeastGoal(t *testing.T) {
	for live, percent := range map[int64]int{0: 6300, 32: 700, 64: 300, 100: 200, 500: 200} {
		require.Equal(t, percent, percentFor(live<<20), live)
	}
}

func TestOneHighCountDoesNotRaiseTheLimit(t *testing.T) {
	var recent liveCounts
	for cycle, c := range []struct{ counted, likely int64 }{
		{400, 0}, {400, 0}, {400, 0}, {790, 400}, {780, 400}, {450, 400}, // a busy spell
		{900, 450}, {1000, 450}, {1100, 450}, {1200, 1200}, {1500, 1500}, // a large installation
	} {
		for range 5 {
			recent.note(uint64(cycle+1), c.counted<<20)
		}
		require.Equal(t, c.likely<<20, recent.likely(), cycle)
	}
}

func TestAnOperatorsSettingStands(t *testing.T) {
	const own = 77
	defer debug.SetGCPercent(debug.SetGCPercent(own))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		gogc, limit string
		stands      bool
	}{{"77", "", true}, {"", "2GiB", true}, {"", "", false}} {
		t.Setenv("GOGC", c.gogc)
		t.Setenv("GOMEMLIMIT", c.limit)
		Pace(ended)
		require.Equal(t, c.stands, debug.SetGCPercent(own) == own)
		require.Equal(t, !c.stands, debug.SetMemoryLimit(-1) == budget)
	}
}
