package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheWatermarkWaitsForAnInsertUnderWay(t *testing.T) {
	s := openEmpty(t)
	batch, err := s.conn.PrepareBatch(t.Context(), `INSERT INTO reading_facts (entity, at, signal, value)`)
	require.NoError(t, err)
	require.NoError(t, batch.Append("app:a", midday, "github_stars", 1.0))
	require.NoError(t, batch.Flush())
	flushed, _, err := s.Watermark(t.Context())
	require.NoError(t, err)
	time.Sleep(4 * watermarkMargin)
	_, mark, err := s.Watermark(t.Context())
	require.NoError(t, err)
	require.True(t, mark.Before(flushed))
	require.NoError(t, batch.Send())

	arrivals, err := s.Arrivals(t.Context(), Stored{After: mark, UpTo: mark.Add(time.Hour)})
	require.NoError(t, err)
	require.Equal(t, []Arrival{{Fact: "reading", Earliest: midday, Latest: midday}}, arrivals)
}
