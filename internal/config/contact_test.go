package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheSitesOwnPageIsThePlaceToOptOut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "assay.yaml")
	require.NoError(t, os.WriteFile(path, []byte("site: {url: 'https://assay.example.com/'}"), 0o600))
	config, err := Load(path)
	require.NoError(t, err)
	require.Contains(t, config.Monitor.Policy().UserAgent, "opt out at https://assay.example.com/opt-out)")
}
