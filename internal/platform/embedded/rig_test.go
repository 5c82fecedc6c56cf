package embedded

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	clientDirVariable = "ASSAY_TEST_CLIENT_DIR"
	patience          = time.Minute
)

var bothServers = []string{clickHouseName, redisName}

func TestMain(m *testing.M) {
	RunChild()
	if dir := os.Getenv(clientDirVariable); dir != "" {
		runClient(dir)
		return
	}
	logging.Disable()
	// The race detector would otherwise hold up each server's exit for a second.
	if err := os.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	m.Run()
}

// runClient stays attached until its standard input ends, and leaves without calling Close.
func runClient(dir string) {
	servers, err := Attach(context.Background(), both(dir))
	if err != nil {
		panic(err)
	}
	fmt.Println(servers.ClickHouseDSN)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

type client struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Scanner
}

func startClient(t *testing.T, dir string) client {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	process := exec.CommandContext(t.Context(), self)
	process.Env, process.Stderr = append(os.Environ(), clientDirVariable+"="+dir), os.Stderr
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := process.StdinPipe()
	require.NoError(t, err)
	output, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() })
	return client{process, input, bufio.NewScanner(output)}
}

func (c client) awaitDSN(t *testing.T) string {
	t.Helper()
	require.True(t, c.output.Scan(), "the client did not attach")
	return c.output.Text()
}

// newDir gives a data directory whose servers must have gone when the test ends.
func newDir(t *testing.T) string {
	dir := t.TempDir()
	t.Cleanup(func() { awaitStopped(t, dir) })
	return dir
}

func both(dir string) Options { return Options{Dir: dir, ClickHouse: true, Redis: true} }

func attach(t *testing.T, options Options) *Servers {
	t.Helper()
	servers, err := Attach(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(servers.Close)
	return servers
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, 2*pollEvery)
}

func awaitStopped(t *testing.T, dir string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		for _, name := range bothServers {
			assert.False(c, held(runningLock(dir, name)), "%s still runs", name)
		}
	})
}

func pidOf(t require.TestingT, dir, server string) int {
	text, err := os.ReadFile(PIDFile(dir, server))
	require.NoError(t, err)
	pid, err := strconv.Atoi(string(text))
	require.NoError(t, err)
	return pid
}

func loginAs(t *testing.T, dsn, user, password string) string {
	t.Helper()
	address, err := url.Parse(dsn)
	require.NoError(t, err)
	address.User = url.UserPassword(user, password)
	return address.String()
}

// onClickHouse uses a new connection to the native port.
func onClickHouse(dsn string, use func(context.Context, clickhouse.Conn) error) error {
	options, err := clickhouse.ParseDSN(dsn)
	if err != nil {
		return err
	}
	if options.Auth.Username != analystUser {
		options.Auth.Database = "system" // the application's may not exist yet
	}
	conn, err := clickhouse.Open(options)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return use(context.Background(), conn) // the driver would send a deadline as max_execution_time
}

func execute(dsn string, statements ...string) error {
	return onClickHouse(dsn, func(ctx context.Context, conn clickhouse.Conn) error {
		for _, statement := range statements {
			if err := conn.Exec(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
}

func selectText(t require.TestingT, dsn, query string) (text string) {
	require.NoError(t, onClickHouse(dsn, func(ctx context.Context, conn clickhouse.Conn) error {
		return conn.QueryRow(ctx, query).Scan(&text)
	}))
	return text
}

func storeNote(t *testing.T, dsn string) {
	t.Helper()
	require.NoError(t, execute(dsn, "CREATE DATABASE assay",
		"CREATE TABLE assay.notes (text String) ENGINE = MergeTree ORDER BY text",
		"INSERT INTO assay.notes SELECT 'kept'"))
}

func requireNote(t require.TestingT, dsn string) {
	require.Equal(t, "kept", selectText(t, dsn, "SELECT text FROM assay.notes"))
}

func redisAt(t *testing.T, address string) *redis.Client {
	t.Helper()
	options, err := redis.ParseURL(address)
	require.NoError(t, err)
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return client
}
