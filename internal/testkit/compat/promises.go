// Package compat fails a test when something that a release promised is taken back. What was promised is listed in
// the testdata/ of each package that calls Kept. Additions pass, and become promises when a release runs:
//
//	PROMISE=1 go test -count=1 -run Released ./...
package compat

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Kept reports each promise of a list that is not among the present ones, and returns the list.
func Kept(t *testing.T, list string, present []string) (promised []string) {
	t.Helper()
	path := filepath.Join("testdata", list)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		promise := strings.TrimSpace(line)
		if !slices.Contains(present, promise) {
			t.Errorf("%s promises what is now gone or changed: %s", path, promise)
		}
		promised = append(promised, promise)
	}
	if os.Getenv("PROMISE") != "" && !t.Failed() {
		promised = slices.Compact(slices.Sorted(slices.Values(present)))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(promised, "\n")+"\n"), 0o600))
	}
	require.NotEmpty(t, promised)
	return promised
}
