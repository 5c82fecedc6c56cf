package embedded

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPortsStayUntilAnotherProgramTakesThem(t *testing.T) {
	dir := newDir(t)
	first := attach(t, both(dir))
	a, err := readAccess(dir)
	require.NoError(t, err)
	_, err = Attach(t.Context(), Options{Dir: dir, ClickHouse: true, TCPPort: a.TCPPort + 1})
	require.ErrorContains(t, err, fmt.Sprintf("already runs on port %d", a.TCPPort))
	first.Close()

	again := attach(t, both(dir))
	again.Close()
	require.Equal(t, first, again)

	squatter, err := new(net.ListenConfig).Listen(t.Context(), "tcp", loopback(a.TCPPort))
	require.NoError(t, err)
	defer func() { _ = squatter.Close() }()
	_, err = Attach(t.Context(), Options{Dir: dir, ClickHouse: true, TCPPort: a.TCPPort})
	require.ErrorContains(t, err, fmt.Sprintf("port %d is taken", a.TCPPort))

	var log strings.Builder
	moved := attach(t, Options{Dir: dir, ClickHouse: true, Log: zerolog.New(&log)})
	require.Contains(t, log.String(), fmt.Sprintf("another program has taken port %d", a.TCPPort))
	require.Equal(t, first.ClickHouseHTTP, moved.ClickHouseHTTP)
	require.NoError(t, execute(moved.ClickHouseDSN, "SELECT 1"))
}

func TestADirectoryMayHaveAnyName(t *testing.T) {
	dir := filepath.Join(newDir(t), `my <data> & "Zoë's" 100% ${x}`)
	servers := attach(t, both(dir))
	storeNote(t, servers.ClickHouseDSN)
	backup := strings.ReplaceAll(filepath.Join(servers.BackupDir, "one"), "'", "''")
	require.NoError(t, execute(servers.ClickHouseDSN, "BACKUP DATABASE assay TO File('"+backup+"')"))
	require.DirExists(t, filepath.Join(dir, "backups", "one"))
	require.DirExists(t, filepath.Join(dir, "clickhouse", "store"))
	servers.Close()
	requireNote(t, attach(t, both(dir)).ClickHouseDSN)
}

func TestWithoutRedisServerKeysStillExpire(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	dir := newDir(t)
	servers := attach(t, Options{Dir: dir, Redis: true})
	client := redisAt(t, servers.RedisURL)
	require.NoError(t, client.Set(t.Context(), "long", 1, time.Hour).Err())
	require.NoError(t, client.Set(t.Context(), "short", 1, 100*time.Millisecond).Err())
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, []string{"long"}, client.Keys(t.Context(), "*").Val()) })
	requireRedisPassword(t, servers)
	files, err := os.ReadDir(filepath.Join(dir, redisName))
	require.NoError(t, err)
	require.Empty(t, files, "a real Redis would have written its log")
}

func TestWithoutNpmTheOtherWaysAreNamed(t *testing.T) {
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv(libraryVariable, "")
	_, err := Attach(t.Context(), both(newDir(t)))
	for _, way := range []string{"install npm", "CHDB_LIB_PATH", "--clickhouse", "docker-compose.yml"} {
		require.ErrorContains(t, err, way)
	}
}

func TestAFailedStartShowsItsOwnCause(t *testing.T) {
	dir := newDir(t)
	outputFile := filepath.Join(dir, "run", "clickhouse.out")
	require.NoError(t, os.Mkdir(filepath.Dir(outputFile), 0o700))
	t.Setenv(libraryVariable, accessFile(dir)) // any file that is no library
	for _, size := range []int{0, outputLimit} {
		require.NoError(t, os.WriteFile(outputFile, []byte("Code: 1. an older failure\n"+strings.Repeat("\n", size)), 0o600))
		_, err := Attach(t.Context(), both(dir))
		require.ErrorContains(t, err, "cannot load the engine (check CHDB_LIB_PATH)")
	}
	require.FileExists(t, outputFile+".1")
}

func TestTheServersDoNotSeeTheUsersTokens(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads /proc")
	}
	t.Setenv("SOME_TOKEN", "secret")
	dir := newDir(t)
	attach(t, Options{Dir: dir, Redis: true})
	env, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pidOf(t, dir, redisName)))
	require.NoError(t, err)
	// Not Contains, whose failure would print the environment.
	require.True(t, strings.Contains(string(env), "TZ=UTC"))
	require.False(t, strings.Contains(string(env), "SOME_TOKEN"))
}

func TestAttachRefusesAProgramThatCannotBeAServer(t *testing.T) {
	canRunChild = false
	defer func() { canRunChild = true }()
	_, err := Attach(t.Context(), both(newDir(t)))
	require.ErrorContains(t, err, "RunChild")
}

func TestAnotherEngineUnderTheSameNameIsNotUnpacked(t *testing.T) {
	if enginePackages[runtime.GOOS+"/"+runtime.GOARCH].integrity == "" {
		t.Skip("this platform has no digest")
	}
	bin := t.TempDir()
	const npm = "#!/bin/sh\nmkdir package && echo other > package/libchdb.so && tar -czf engine.tgz package && echo engine.tgz\n"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "npm"), []byte(npm), 0o700))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	path := filepath.Join(t.TempDir(), libraryFile)
	require.ErrorContains(t, fetchLibrary(t.Context(), path, zerolog.Nop()), "is not the engine that was published")
	require.NoFileExists(t, path)
}
