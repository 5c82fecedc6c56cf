package probing

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheProbersResultsAreCountedInClickHouse(t *testing.T) {
	dir, data := t.TempDir(), Data{testenv.ClickHouseDSN(t), testenv.RedisURL(t)}
	m, err := Assay(t.Context(), dir, data, 600)
	require.NoError(t, err)
	require.Equal(t, 600, m.Probes)

	_, err = Assay(t.Context(), dir, data, 1)
	require.ErrorContains(t, err, "needs an empty database")
}

func TestTheExporterProbesTheSameTarget(t *testing.T) {
	if _, err := exec.LookPath(BlackboxProgram); err != nil {
		t.Skip(err)
	}
	m, err := Blackbox(t.Context(), t.TempDir(), 100)
	require.NoError(t, err)
	require.Positive(t, m.PerSecond)
}
