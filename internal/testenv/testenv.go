// Package testenv gives tests the real ClickHouse and Redis: one of each per test binary, and a database per test.
package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/internal/embedded"
)

var (
	dir           string
	mu            sync.Mutex
	started       []*embedded.Servers
	redisDatabase atomic.Int64

	clickHouse  = lazily(embedded.Options{ClickHouse: true})
	redisServer = lazily(embedded.Options{Redis: true})
)

// Main is a package's whole TestMain. The servers start when a test first asks for them.
func Main(m *testing.M) {
	embedded.RunChild()
	var err error
	if dir, err = os.MkdirTemp("", "assay-test-"); err != nil {
		panic(err)
	}
	code := m.Run()
	for _, servers := range started {
		servers.Close()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func lazily(options embedded.Options) func(testing.TB) *embedded.Servers {
	attach := sync.OnceValues(func() (*embedded.Servers, error) {
		options.Dir, options.Log = dir, zerolog.New(os.Stderr)
		servers, err := embedded.Attach(context.Background(), options)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			started = append(started, servers)
		}
		return servers, err
	})
	return func(t testing.TB) *embedded.Servers {
		t.Helper()
		require.NotEmpty(t, dir, "the package's TestMain must call testenv.Main")
		servers, err := attach()
		require.NoError(t, err)
		return servers
	}
}

// ClickHouseDSN names a database that does not exist yet, and is dropped when the test ends.
func ClickHouseDSN(t testing.TB) string {
	t.Helper()
	dsn, err := url.Parse(clickHouse(t).ClickHouseDSN)
	require.NoError(t, err)
	dsn.Path = "test_" + strings.ToLower(rand.Text())
	t.Cleanup(func() {
		options, err := clickhouse.ParseDSN(clickHouse(t).ClickHouseDSN)
		require.NoError(t, err)
		options.Auth.Database = "system"
		conn, err := clickhouse.Open(options)
		require.NoError(t, err)
		require.NoError(t, conn.Exec(context.Background(), "DROP DATABASE IF EXISTS "+dsn.Path))
		require.NoError(t, conn.Close())
	})
	return dsn.String()
}

// ClickHouseHTTP is the base URL of the HTTP port of the server behind ClickHouseDSN.
func ClickHouseHTTP(t testing.TB) string {
	t.Helper()
	return clickHouse(t).ClickHouseHTTP
}

// Redis connects to an empty database that no other running test uses.
func Redis(t testing.TB) *redis.Client {
	t.Helper()
	client, _ := emptyRedis(t)
	return client
}

// RedisURL names an empty database that no other running test uses.
func RedisURL(t testing.TB) string {
	t.Helper()
	_, address := emptyRedis(t)
	return address
}

func emptyRedis(t testing.TB) (*redis.Client, string) {
	t.Helper()
	address := fmt.Sprintf("%s/%d", redisServer(t).RedisURL, redisDatabase.Add(1)%embedded.RedisDatabases)
	options, err := redis.ParseURL(address)
	require.NoError(t, err)
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	require.NoError(t, client.FlushDB(t.Context()).Err())
	return client, address
}
