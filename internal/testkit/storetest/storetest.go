// Package storetest gives a test a real, migrated database of its own.
// The test's package needs a TestMain that calls testenv.Main.
package storetest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/store"
	"assay/internal/store/facts"
	"assay/internal/testkit/testenv"
)

// New opens an empty store that is dropped when the test ends.
func New(t testing.TB) *store.Store {
	t.Helper()
	return Open(t, testenv.ClickHouseDSN(t))
}

// Open opens a database until the test ends.
func Open(t testing.TB, dsn string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), dsn)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// Insert stores facts, or fails the test.
func Insert[T any](t testing.TB, s *store.Store, table facts.Table[T], rows ...T) {
	t.Helper()
	require.NoError(t, table.Insert(t.Context(), s.DB, rows))
}

// Settle waits until the watermark has passed all that is stored, so that the next refresh takes it in.
func Settle(t testing.TB, s *store.Store) {
	t.Helper()
	called, mark, err := s.DB.Watermark(t.Context())
	for deadline := time.Now().Add(time.Minute); err == nil && !mark.After(called.Add(time.Millisecond)) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		_, mark, err = s.DB.Watermark(t.Context())
	}
	require.NoError(t, err)
}
