package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The parts check their own work: every row stored, every entity rated, and the windows equal to PostgreSQL's.
func TestTheStoringPartsRunOnATinyLoad(t *testing.T) {
	results, err := run(t.Context(), options{shares: []float64{0.001}, only: []string{"writer", "import", "windows", "snapshot"}, rounds: 1})
	require.NoError(t, err)
	for _, work := range []string{"batch writer", "CSV import", "every 30-day window", "disk for a probe", "a full new snapshot, hourly"} {
		require.Contains(t, results.String(), "| "+work)
	}
}
