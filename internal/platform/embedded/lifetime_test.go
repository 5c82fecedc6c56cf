package embedded

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKilledEngineComesBackWithItsDataAndItsLastOutput(t *testing.T) {
	dir := newDir(t)
	servers := attach(t, Options{Dir: dir, ClickHouse: true})
	storeNote(t, servers.ClickHouseDSN)
	outputFile := filepath.Join(dir, "run", "clickhouse.out")
	require.NoError(t, os.WriteFile(outputFile, []byte("before the crash\n"), 0o600))

	killed := pidOf(t, dir, clickHouseName)
	require.NoError(t, syscall.Kill(killed, syscall.SIGKILL))
	eventually(t, func(c *assert.CollectT) {
		require.NotEqual(c, killed, pidOf(c, dir, clickHouseName))
		requireNote(c, servers.ClickHouseDSN)
	})
	output, err := os.ReadFile(outputFile)
	require.NoError(t, err)
	require.Contains(t, string(output), "before the crash")
}

func TestAKilledRedisComesBackWithItsKeys(t *testing.T) {
	if _, err := exec.LookPath("redis-server"); err != nil {
		t.Skip("needs redis-server on PATH")
	}
	for _, victim := range []string{"redis-server", "wrapper"} {
		t.Run(victim, func(t *testing.T) {
			if victim == "wrapper" && runtime.GOOS != "linux" {
				t.Skip("only Linux ends a process with its parent")
			}
			dir := newDir(t)
			client := redisAt(t, attach(t, Options{Dir: dir, Redis: true}).RedisURL)
			serverPID := func(c require.TestingT) int {
				pid, err := strconv.Atoi(client.InfoMap(t.Context(), "server").Item("Server", "process_id"))
				require.NoError(c, err)
				return pid
			}
			require.NoError(t, client.Set(t.Context(), "note", "kept", 0).Err())
			pids := map[string]int{"redis-server": serverPID(t), "wrapper": pidOf(t, dir, redisName)}
			require.NoError(t, syscall.Kill(pids[victim], syscall.SIGKILL))
			eventually(t, func(c *assert.CollectT) {
				require.NotEqual(c, pids["redis-server"], serverPID(c))
				require.Equal(c, "kept", client.Get(t.Context(), "note").Val())
			})
		})
	}
}

func TestTheServersGoWithTheLastClient(t *testing.T) {
	for name, end := range map[string]func(client) error{
		"exit":    func(c client) error { return c.input.Close() },
		"kill -9": func(c client) error { return c.Process.Kill() },
		"Ctrl-C":  func(c client) error { return syscall.Kill(-c.Process.Pid, syscall.SIGINT) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := newDir(t)
			only := startClient(t, dir)
			only.awaitDSN(t)
			status := filepath.Join(dir, "clickhouse", "status")
			require.FileExists(t, status)
			require.NoError(t, end(only))
			awaitStopped(t, dir)
			require.NoFileExists(t, status, "a clean shutdown removes it")
			a, err := readAccess(dir)
			require.NoError(t, err)
			eventually(t, func(c *assert.CollectT) {
				assert.True(c, free(a.TCPPort) && free(a.HTTPPort) && free(a.RedisPort))
			})
		})
	}
}

func TestASecondClientAttachesAndOutlivesTheFirst(t *testing.T) {
	dir := newDir(t)
	first := startClient(t, dir)
	storeNote(t, first.awaitDSN(t))
	engine := pidOf(t, dir, clickHouseName)

	second := attach(t, both(dir))
	attach(t, both(dir)).Close()
	require.NoError(t, first.Process.Kill())
	time.Sleep(2 * watchEvery) // long enough for a wrong shutdown to begin
	requireNote(t, second.ClickHouseDSN)
	require.Equal(t, engine, pidOf(t, dir, clickHouseName))
	require.NoError(t, redisAt(t, second.RedisURL).Ping(t.Context()).Err())

	second.Close()
	for _, name := range bothServers {
		require.False(t, held(runningLock(dir, name)), "the last Close waits for %s", name)
	}
}

func TestTwoClientsStartedTogetherShareOneEngine(t *testing.T) {
	dir := newDir(t)
	one, other := startClient(t, dir), startClient(t, dir)
	storeNote(t, one.awaitDSN(t))
	requireNote(t, other.awaitDSN(t))
}

func TestAClientThatStartsDuringShutdownGetsANewEngine(t *testing.T) {
	dir := newDir(t)
	first := startClient(t, dir)
	dsn := first.awaitDSN(t)
	storeNote(t, dsn)
	leaving := pidOf(t, dir, clickHouseName)
	require.NoError(t, first.Process.Kill())
	require.Eventually(t, func() bool {
		beside, _ := tryLock(clientsLock(dir, clickHouseName), shared)
		release(beside)
		return beside == nil || !held(runningLock(dir, clickHouseName))
	}, patience, time.Millisecond)

	// The old engine is frozen in mid-shutdown until the new client is waiting. It may, rarely, be gone already.
	if syscall.Kill(leaving, syscall.SIGSTOP) == nil {
		time.AfterFunc(watchEvery, func() { _ = syscall.Kill(leaving, syscall.SIGCONT) })
	}
	requireNote(t, attach(t, both(dir)).ClickHouseDSN)
	require.NotEqual(t, leaving, pidOf(t, dir, clickHouseName))
}
