package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/fact"
	"assay/scoring"
)

func TestEachKnownSignalKeepsItsOwnReading(t *testing.T) {
	s := openEmpty(t)
	stored, want := []fact.Reading{{Entity: "app:a", At: midday, Signal: "of_a_later_release", Value: -1}}, scoring.Readings{}
	for i, signal := range scoring.Signals() {
		stored = append(stored, fact.Reading{Entity: "app:a", At: midday, Signal: signal.Name, Value: float64(i)})
		want[signal.Name] = []scoring.Reading{{At: midday, Value: float64(i)}}
	}
	require.NoError(t, Readings.Insert(t.Context(), s, stored))

	got, err := s.ReadingsAt(t.Context(), []fact.ID{"app:a"}, []time.Time{midday})
	require.NoError(t, err)
	require.Equal(t, map[fact.ID]scoring.Readings{"app:a": want}, got)
}
