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

func TestAnOperatorsSettingStands(t *testing.T) {
	const own = 77
	defer debug.SetGCPercent(debug.SetGCPercent(own))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		gogc, limit string
		want        int
	}{{"77", "", own}, {"", "2GiB", own}, {"", "", growthPercent}} {
		t.Setenv("GOGC", c.gogc)
		t.Setenv("GOMEMLIMIT", c.limit)
		Pace(ended)
		require.Equal(t, c.want, debug.SetGCPercent(own))
		require.Equal(t, c.want != own, debug.SetMemoryLimit(-1) == budget)
	}
}
