package clickhouse

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheWatermarkWaitsForAnInsertUnderWay(t *testing.T) {
	db := openEmpty(t)
	batch, err := db.conn.PrepareBatch(t.Context(), `INSERT INTO reading_facts (entity, at, signal, value)`)
	require.NoError(t, err)
	require.NoError(t, batch.Append("app:a", midday, "github_stars", 1.0))
	require.NoError(t, batch.Flush())
	flushed, _, err := db.Watermark(t.Context())
	require.NoError(t, err)
	time.Sleep(4 * watermarkMargin)
	_, mark, err := db.Watermark(t.Context())
	require.NoError(t, err)
	require.True(t, mark.Before(flushed))
	require.NoError(t, batch.Send())

	var later uint64
	stored := Stored{After: mark, UpTo: mark.Add(time.Hour)}
	require.NoError(t, db.ScanOne(t.Context(), Query{SQL: `SELECT count() FROM reading_facts WHERE ` + StoredWithin, Args: stored.Args()}, &later))
	require.EqualValues(t, 1, later)
}

func TestTheWatermarkPassesAnInsertOfDerivedRows(t *testing.T) {
	requireWatermarkPassesDerivedRows(t, openEmpty(t))
}

func requireWatermarkPassesDerivedRows(t *testing.T, db *DB) {
	batch, err := db.conn.PrepareBatch(t.Context(), `INSERT INTO probe_weeks (entity, week)`)
	require.NoError(t, err)
	defer func() { _ = batch.Abort() }()
	for _, id := range []string{"mcp:a", "mcp:b", "mcp:c", "mcp:d", "mcp:e", "mcp:f"} {
		require.NoError(t, batch.Append(id, midday))
	}
	require.NoError(t, batch.Flush())
	time.Sleep(4 * watermarkMargin) // a cluster passes the rows on meanwhile
	flushed, _, err := db.Watermark(t.Context())
	require.NoError(t, err)
	time.Sleep(2 * watermarkMargin)
	_, mark, err := db.Watermark(t.Context())
	require.NoError(t, err)
	require.True(t, mark.After(flushed))
	require.NoError(t, batch.Send())
}

func TestOnlyTheTableWrittenToMakesAnInsertDerived(t *testing.T) {
	pattern := regexp.MustCompile(derivedInsert)
	for sql, derived := range map[string]bool{
		"\n\tINSERT INTO probe_weeks (entity) SELECT entity FROM probe_facts":     true,
		"\n\t\tINSERT INTO derived_scores SELECT * FROM derived_scores":           true,
		"INSERT INTO assay_shard.generations (number) VALUES":                     true,
		"INSERT INTO `my-assay_shard`.`derived_windows` (`entity`) VALUES":        true,
		"INSERT INTO probe_facts (entity) SELECT entity FROM probe_weeks":         false,
		"INSERT INTO probe_facts (reason) VALUES ('\nINSERT INTO generations (')": false,
		"INSERT INTO generations.probe_facts (entity) VALUES":                     false,
		"INSERT INTO `generations (`.probe_facts (entity) VALUES":                 false,
		"INSERT INTO generations_facts (entity) VALUES":                           false,
		"/* INSERT INTO generations ( */ INSERT INTO probe_facts (entity) VALUES": false,
	} {
		require.Equal(t, derived, pattern.MatchString(sql), sql)
	}
}
