package clickhouse

import (
	"sync"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
	"github.com/stretchr/testify/require"

	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func openEmpty(t *testing.T) *DB {
	t.Helper()
	db, err := Open(t.Context(), testenv.ClickHouseDSN(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func textColumn(t *testing.T, db *DB, sql string) []string {
	t.Helper()
	texts, err := SelectAll(t.Context(), db, Query{SQL: sql}, func(text *string) []any { return []any{text} })
	require.NoError(t, err)
	return texts
}

var midday = time.Date(2026, time.June, 17, 12, 0, 0, 0, time.UTC)

func TestProcessesMayMigrateTogether(t *testing.T) {
	dsn := testenv.ClickHouseDSN(t)
	stores, failures := make([]*DB, 3), make([]error, 3)
	var opening sync.WaitGroup
	for i := range stores {
		opening.Go(func() { stores[i], failures[i] = Open(t.Context(), dsn) })
	}
	opening.Wait()
	for i, db := range stores {
		require.NoError(t, failures[i])
		require.Empty(t, textColumn(t, db, `SELECT toString(version_id) FROM goose_db_version GROUP BY version_id HAVING count() > 1`))
		require.NoError(t, db.Close())
	}
}

func TestEveryTableAndColumnIsCommented(t *testing.T) {
	require.Empty(t, textColumn(t, openEmpty(t), `
		SELECT concat(t.name, '.', c.name) FROM system.columns AS c
		JOIN system.tables AS t ON t.database = c.database AND t.name = c.table
		WHERE c.database = currentDatabase() AND t.name != 'goose_db_version'
			AND (t.comment = '' OR (c.comment = '' AND t.engine != 'View'))`))
}

func TestOpenExplainsWhatIsWrong(t *testing.T) {
	require.EqualError(t, checkServerVersion(proto.Version{Major: 25, Minor: 8, Patch: 3}),
		"ClickHouse 25.8.3 is too old: upgrade it to 26.7 or later, or leave out --clickhouse to use the embedded engine")
	require.NoError(t, checkServerVersion(proto.Version{Major: 27, Minor: 1}))

	_, err := Open(t.Context(), "clickhouse://user:secret@[bad")
	require.ErrorContains(t, err, "is not of the form")
	require.NotContains(t, err.Error(), "secret")
}
