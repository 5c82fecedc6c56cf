package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAnArchiveDependsOnlyOnNamesContentAndTheCommitsTime(t *testing.T) {
	committed := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	pack := func(mode os.FileMode, touched time.Time) []byte {
		file := func(content string) *fstest.MapFile {
			return &fstest.MapFile{Data: []byte(content), Mode: mode, ModTime: touched}
		}
		a := archive{}
		require.NoError(t, a.add(fstest.MapFS{"assay": file("ELF"), "docs/a.md": file("a"), "docs/.a.md.swp": file("x"), "go.mod": file("x")}, "docs", "assay"))
		require.NoError(t, a.addCompletions())
		packed, err := a.pack("top", committed)
		require.NoError(t, err)
		return packed
	}
	packed := pack(0o600, time.Now())
	require.Equal(t, packed, pack(0o777, time.Time{}))

	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	var listed []string
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		require.True(t, committed.Equal(header.ModTime))
		listed = append(listed, fmt.Sprintf("%o %s", header.Mode, header.Name))
	}
	require.Equal(t, []string{
		"755 top/assay", "644 top/completions/_assay", "644 top/completions/assay.bash", "644 top/completions/assay.fish", "644 top/docs/a.md",
	}, listed)
}

func TestNoticesAreThoseOfWhatIsLinked(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, fstest.MapFS{
		"LICENSE": {Data: []byte("above the module")}, "bare/a.go": {},
		"m/LICENSE.md": {Data: []byte("its own")}, "m/NOTICE": {Data: []byte("its notice")}, "m/license.go": {Data: []byte("code")},
		"m/used/COPYING": {Data: []byte("borrowed")}, "m/used/deep/a.go": {}, "m/unused/LICENSE": {Data: []byte("not linked")},
	}))
	within := func(name, dir string) []linkedPackage {
		return []linkedPackage{{ImportPath: dir, Dir: filepath.Join(root, dir), Module: &module{Path: name, Version: "v1", Dir: filepath.Join(root, name)}}}
	}
	notices, err := noticesOf(within("m", "m/used/deep"))
	require.NoError(t, err)
	require.Equal(t, "m v1: LICENSE.md its own m v1: NOTICE its notice m v1: used/COPYING borrowed",
		strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimPrefix(string(notices), noticesPreface), "=", "")), " "))

	_, err = noticesOf(within("bare", "bare"))
	require.ErrorContains(t, err, "bare v1 has no licence file")
}

func TestEveryModuleOfTheBinaryHasANotice(t *testing.T) {
	t.Chdir("../..")
	notices, err := release{platform: "linux/amd64"}.notices(t.Context())
	require.NoError(t, err)
	for _, want := range []string{"\nGo standard library: LICENSE\n", "\ngithub.com/ClickHouse/clickhouse-go/v2 v2.", "Public Suffix List"} {
		require.True(t, bytes.Contains(notices, []byte(want)), want)
	}
	require.True(t, bytes.Contains(notices, []byte("cm6-graphql")), "the console embeds it")
	require.False(t, bytes.Contains(notices, []byte("github.com/chromedp")), "only tests use it")
}

func TestBadFlagsAreRefusedBeforeBuilding(t *testing.T) {
	require.ErrorContains(t, release{platform: "linux/amd64"}.check(), "repository's root")
	t.Chdir("../..")
	require.ErrorContains(t, release{platform: "windows/amd64"}.check(), "-platform must be")
	require.ErrorContains(t, release{platform: "linux/amd64", version: "../v1 -X"}.check(), "-version must be")
}
