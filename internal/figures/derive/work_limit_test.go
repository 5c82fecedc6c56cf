package derive

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLargeWorkWaitsForASlotAndSmallWorkDoesNot(t *testing.T) {
	one := newWorkLimit(1)
	release, err := one.acquire(t.Context(), smallWork+1)
	require.NoError(t, err)
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = one.acquire(impatient, smallWork+1)
	require.ErrorIs(t, err, context.Canceled)
	_, err = one.acquire(impatient, smallWork)
	require.NoError(t, err)
	release()
	_, err = one.acquire(t.Context(), smallWork+1)
	require.NoError(t, err)
}
