package clickhouse

import (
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
