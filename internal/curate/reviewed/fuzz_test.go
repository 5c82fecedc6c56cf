package reviewed_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/curate/reviewed"
)

func FuzzListingFile(f *testing.F) {
	example, err := os.ReadFile("../../../examples/listings/example-search.yaml")
	require.NoError(f, err)
	f.Add(example)
	f.Add([]byte("service: a\noperations: [null]\nstatements: {rails: null}\n"))
	path := filepath.Join(f.TempDir(), "listing.yaml")
	f.Fuzz(func(t *testing.T, text []byte) {
		require.NoError(t, os.WriteFile(path, text, 0o600))
		if _, err := reviewed.ReadFile(path); err != nil {
			require.ErrorContains(t, err, path)
		}
	})
}
