package lease

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestARepeatedJobIsAloneAndEachSpellOfFailureIsLoggedOnce(t *testing.T) {
	client := testenv.Redis(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	outcomes := []error{errors.New("first"), errors.New("first again"), nil, errors.New("second")}
	var log strings.Builder
	Repeat(ctx, client, Job{Name: "job", Length: time.Minute, Every: time.Millisecond, Step: func(held context.Context) (err error) {
		require.ErrorIs(t, Hold(held, client, "job", time.Minute, nil), ErrHeld)
		if len(outcomes) == 0 {
			stop()
			return ctx.Err()
		}
		err, outcomes = outcomes[0], outcomes[1:]
		return err
	}}, zerolog.New(&log))
	require.Regexp(t, `^[^\n]*"first"[^\n]*\n[^\n]*"second"[^\n]*\n$`, log.String())
	require.NoError(t, Hold(t.Context(), client, "job", time.Minute, func(context.Context) error { return nil }), "it was given up")
}
