// Package testenv gives tests the real ClickHouse and Redis: one of each per test binary, and a database per test.
package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/internal/platform/embedded"
)

// clusterVariable, when set, makes every database from ClickHouseDSN one of two shards.
const clusterVariable = "TEST_ON_CLUSTER"

var (
	dir           string
	mu            sync.Mutex
	started       []*embedded.Servers
	redisDatabase atomic.Int64

	clickHouse    = lazily(func() (*embedded.Servers, error) { return attach(embedded.Options{Dir: dir, ClickHouse: true}) })
	redisServer   = lazily(func() (*embedded.Servers, error) { return attach(embedded.Options{Dir: dir, Redis: true}) })
	sharedCluster = lazily(func() (*Cluster, error) { return startCluster(filepath.Join(dir, "cluster"), nil) })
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

func attach(options embedded.Options) (*embedded.Servers, error) {
	options.Log = zerolog.New(os.Stderr)
	servers, err := embedded.Attach(context.Background(), options)
	if err == nil {
		mu.Lock()
		defer mu.Unlock()
		started = append(started, servers)
	}
	return servers, err
}

func lazily[T any](start func() (T, error)) func(testing.TB) T {
	start = sync.OnceValues(start)
	return func(t testing.TB) T {
		t.Helper()
		require.NotEmpty(t, dir, "the package's TestMain must call testenv.Main")
		running, err := start()
		require.NoError(t, err)
		return running
	}
}

// engines are the hosts behind ClickHouseDSN.
func engines(t testing.TB) []*embedded.Servers {
	t.Helper()
	if os.Getenv(clusterVariable) != "" {
		return sharedCluster(t).engines
	}
	return []*embedded.Servers{clickHouse(t)}
}

// ClickHouseDSN names a database that does not exist yet, and is dropped when the test ends.
func ClickHouseDSN(t testing.TB) string {
	t.Helper()
	hosts := engines(t)
	dsn, err := url.Parse(hosts[0].ClickHouseDSN)
	require.NoError(t, err)
	dsn.Path = "test_" + strings.ToLower(rand.Text())
	if len(hosts) > 1 {
		dsn.Fragment = "cluster=" + ClusterName // as store.OnCluster, which the store's own tests keep this package from importing
	}
	t.Cleanup(func() {
		for _, host := range hosts {
			Exec(t, host.ClickHouseDSN, "DROP DATABASE IF EXISTS "+dsn.Path, "DROP DATABASE IF EXISTS "+dsn.Path+"_shard")
		}
	})
	return dsn.String()
}

// Exec runs statements on a server, outside any of Assay's databases.
func Exec(t testing.TB, dsn string, statements ...string) {
	t.Helper()
	options, err := clickhouse.ParseDSN(dsn)
	require.NoError(t, err)
	options.Auth.Database = "system"
	conn, err := clickhouse.Open(options)
	require.NoError(t, err)
	for _, statement := range statements {
		require.NoError(t, conn.Exec(context.Background(), statement))
	}
	require.NoError(t, conn.Close())
}

// ClickHouseHTTP is the base URL of the HTTP port of the server behind ClickHouseDSN.
func ClickHouseHTTP(t testing.TB) string {
	t.Helper()
	return engines(t)[0].ClickHouseHTTP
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
