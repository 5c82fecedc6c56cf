package refresh

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRefreshesSlowDownUnderASteadyStreamAndRecover(t *testing.T) {
	const busy, idle = 500 * time.Millisecond, 20 * time.Millisecond
	var pace pacer
	restAfterMany := func(worked time.Duration) (rest time.Duration) {
		for range 30 {
			rest = pace.restAfter(worked)
		}
		return rest
	}
	require.Equal(t, time.Second, pace.restAfter(busy), "a lone refresh")
	require.Equal(t, 3400*time.Millisecond, restAfterMany(busy), "as long as freshness allows")
	require.Equal(t, 2250*time.Millisecond, restAfterMany(busy/2), "a tenth of the time")
	require.Equal(t, time.Second, restAfterMany(time.Minute), "late already")
	require.Equal(t, time.Second, restAfterMany(idle))
	require.Equal(t, time.Second, pace.restAfter(busy), "a lone refresh again")
}
