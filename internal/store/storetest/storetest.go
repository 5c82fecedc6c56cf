// Package storetest gives a test a real, migrated database of its own.
// The test's package needs a TestMain that calls testenv.Main.
package storetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/store"
	"assay/internal/testenv"
)

// New opens an empty store that is dropped when the test ends.
func New(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), testenv.ClickHouseDSN(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// Insert stores facts, or fails the test.
func Insert[T any](t testing.TB, s *store.Store, table store.Table[T], rows ...T) {
	t.Helper()
	require.NoError(t, table.Insert(t.Context(), s, rows))
}
