package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzLoad(f *testing.F) {
	f.Add("sources:\n  mcp-registry:\n  x402-coinbase: {every: 12h}\nprobes: {timeout: 5s}\n")
	f.Add("access: {trusted_proxies: [10.0.0.0/8, '::1', nowhere], cors_origins: ['*'], with_key: {per_day: -1}}")
	path := filepath.Join(f.TempDir(), "assay.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		if config, err := Load(path); err != nil {
			require.ErrorContains(t, err, path)
		} else {
			require.Len(t, config.Access.Proxies(), len(config.Access.TrustedProxies))
		}
	})
}
