// Package dbtest gives the tests of the store's topics a real, migrated database.
// The test's package needs a TestMain that calls testenv.Main.
package dbtest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/store/clickhouse"
	"assay/internal/testkit/testenv"
)

// Midday is a moment for tests that need any. It is a Wednesday.
var Midday = time.Date(2026, time.June, 17, 12, 0, 0, 0, time.UTC)

// New opens an empty database that is dropped when the test ends.
func New(t testing.TB) *clickhouse.DB {
	t.Helper()
	db, err := clickhouse.Open(t.Context(), testenv.ClickHouseDSN(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// Texts reads a query of one text column.
func Texts(t testing.TB, db *clickhouse.DB, sql string) []string {
	t.Helper()
	texts, err := clickhouse.SelectAll(t.Context(), db, clickhouse.Query{SQL: sql}, func(text *string) []any { return []any{text} })
	require.NoError(t, err)
	return texts
}
