package wait

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRoundsBeginAtOnceAndEndWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late := errors.New("late")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 150*time.Minute, late)
		defer cancel()
		began := time.Now()
		var times []time.Duration
		for range Rounds(ctx, time.Hour) {
			times = append(times, time.Since(began))
		}
		require.Equal(t, []time.Duration{0, time.Hour, 2 * time.Hour}, times)
		require.Equal(t, 150*time.Minute, time.Since(began))
		require.Equal(t, late, For(ctx, time.Hour))
	})
}
