package generations

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/dbtest"
	"assay/scoring"
)

func TestEachKnownSignalKeepsItsOwnReading(t *testing.T) {
	db := dbtest.New(t)
	stored, want := []fact.Reading{{Entity: "app:a", At: dbtest.Midday, Signal: "of_a_later_release", Value: -1}}, scoring.Readings{}
	for i, signal := range scoring.Signals() {
		stored = append(stored, fact.Reading{Entity: "app:a", At: dbtest.Midday, Signal: signal.Name, Value: float64(i)})
		want[signal.Name] = []scoring.Reading{{At: dbtest.Midday, Value: float64(i)}}
	}
	require.NoError(t, facts.Readings.Insert(t.Context(), db, stored))

	got, err := New(db).ReadingsAt(t.Context(), []fact.ID{"app:a"}, []time.Time{dbtest.Midday})
	require.NoError(t, err)
	require.Equal(t, map[fact.ID]scoring.Readings{"app:a": want}, got)
}
