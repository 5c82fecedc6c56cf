package derive

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLargeWorkWaitsForAPlaceAndSmallWorkDoesNot(t *testing.T) {
	one := newPlaces(1)
	leave, err := one.take(t.Context(), smallWork+1)
	require.NoError(t, err)
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = one.take(impatient, smallWork+1)
	require.ErrorIs(t, err, context.Canceled)
	_, err = one.take(impatient, smallWork)
	require.NoError(t, err)
	leave()
	_, err = one.take(t.Context(), smallWork+1)
	require.NoError(t, err)
}
