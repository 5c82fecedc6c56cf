package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The parts check their own work: every row stored, and the windows equal to PostgreSQL's.
func TestTheStoringPartsRunOnATinyLoad(t *testing.T) {
	results, err := run(t.Context(), options{shares: []float64{0.001}, only: []string{"import", "windows"}, rounds: 1})
	require.NoError(t, err)
	for _, work := range []string{"CSV import", "every 30-day window", "disk for a probe"} {
		require.Contains(t, results.String(), "| "+work)
	}
}
