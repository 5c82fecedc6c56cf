// Package promises fails when something that a release promised is taken back. What was promised is listed in testdata/.
// Additions pass, and become promises when a release runs:
//
//	go test ./internal/promises -update
package promises

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const root = "../.."

var update = flag.Bool("update", false, "promise what there is now, and nothing else")

// kept reports each promise of a list that is not among the present ones, and returns the list.
func kept(t *testing.T, list string, present []string) (promised []string) {
	t.Helper()
	path := filepath.Join("testdata", list)
	present = slices.Compact(slices.Sorted(slices.Values(present)))
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(present, "\n")+"\n"), 0o600))
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		promise := strings.TrimSpace(line)
		if _, found := slices.BinarySearch(present, promise); !found {
			t.Errorf("%s promises what is now gone or changed: %s", path, promise)
		}
		promised = append(promised, promise)
	}
	require.NotEmpty(t, promised)
	return promised
}

func filesLike(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
