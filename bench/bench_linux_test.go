package main

import (
	"strings"
	"testing"
	"time"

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

func TestTheReportShowsMissesAndGrowth(t *testing.T) {
	small := &sizeResults{share: 0.1, windows: time.Second, memory: 100e6}
	full := &sizeResults{share: 1, windows: 13 * time.Second, memory: 1100e6}
	full.compare("writing", perSecond("rows"), 812_345, 1_000_000, atLeast(0.8))
	full.compare("reading", seconds, 0.5, 3, atMost(1.0/8))
	rows := strings.Split(report{full, small}.String(), "\n")
	require.Subset(t, rows, []string{
		"| writing | 812,000 rows/s | 1,000,000 rows/s | 0.812× | ≥ 0.8× | met |",
		"| reading | 0.5 s | 3 s | 1/6 | ≤ 1/8 | **missed** |",
		"| memory of `serve` at its peak | 1,100 MB |  |  | ≤ 1,000 MB | **missed** |",
		"| every 30-day window | 13 s | 1 s | 13× | ≤ 12× | **missed** |",
		"| memory of `serve` | 1,100 MB | 100 MB | 11× | ≤ 12× | met |",
	})
}
