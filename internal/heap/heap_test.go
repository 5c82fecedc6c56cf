package heap

import (
	"context"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGarbageGetsWhatIsLeftOfTheBudget(t *testing.T) {
	for megabytes, percent := range map[uint64]int{0: 200, 30: 200, 280: 150, 500: 40, 20_000: 30} {
		require.Equal(t, percent, percentFor(megabytes<<20), megabytes)
	}
}

func TestAnOperatorsSettingStands(t *testing.T) {
	const own = 77
	defer debug.SetGCPercent(debug.SetGCPercent(own))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		gogc, limit string
		want        int
	}{{"77", "", own}, {"", "2GiB", own}, {"", "", mostPercent}} {
		t.Setenv("GOGC", c.gogc)
		t.Setenv("GOMEMLIMIT", c.limit)
		Pace(ended)
		require.Equal(t, c.want, debug.SetGCPercent(own))
	}
}
