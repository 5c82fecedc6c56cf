package testenv

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/platform/embedded"
)

// The clusters that the two engines know.
const (
	ClusterName       = "pair"       // two shards
	ReweightedCluster = "reweighted" // the same, with the second twice as heavy
	SwappedCluster    = "swapped"    // the same, in the other order
	ShrunkCluster     = "shrunk"     // the first alone
	MirroredCluster   = "mirrored"   // one shard, with both as its replicas
)

// Cluster is two engines, each of which is a shard.
type Cluster struct {
	options []embedded.Options
	engines []*embedded.Servers
}

// NewCluster starts engines that no other test uses.
func NewCluster(t testing.TB, analystViews ...string) *Cluster {
	t.Helper()
	c, err := startCluster(filepath.Join(dir, "cluster-"+rand.Text()), analystViews)
	require.NoError(t, err)
	t.Cleanup(func() {
		for _, engine := range c.engines {
			engine.Close()
		}
	})
	return c
}

func startCluster(parent string, analystViews []string) (*Cluster, error) {
	password, ports := rand.Text(), []int{}
	for range 4 {
		ports = append(ports, embedded.FreePort(ports...))
	}
	c := &Cluster{}
	for i := range 2 {
		options := embedded.Options{
			Dir: filepath.Join(parent, strconv.Itoa(i)), ClickHouse: true, TCPPort: ports[i], HTTPPort: ports[2+i],
			AnalystViews: analystViews, Password: password, RemoteServers: remoteServers(ports[0], ports[1], password),
		}
		engine, err := attach(options)
		if err != nil {
			return nil, err
		}
		c.options, c.engines = append(c.options, options), append(c.engines, engine)
	}
	return c, nil
}

func remoteServers(firstPort, secondPort int, password string) string {
	replica := func(port int) string {
		return fmt.Sprintf(`<replica><host>127.0.0.1</host><port>%d</port><user>%s</user><password>%s</password></replica>`,
			port, embedded.ApplicationUser, password)
	}
	cluster := func(name string, shards ...string) (xml string) {
		for _, shard := range shards {
			xml += "<shard>" + shard + "</shard>"
		}
		return "<" + name + ">" + xml + "</" + name + ">"
	}
	first, second := replica(firstPort), replica(secondPort)
	return cluster(ClusterName, first, second) + cluster(ReweightedCluster, first, "<weight>2</weight>"+second) +
		cluster(SwappedCluster, second, first) + cluster(ShrunkCluster, first) + cluster(MirroredCluster, first+second)
}

// Host says how to reach a shard's engine. Shards count from 0.
func (c *Cluster) Host(shard int) *embedded.Servers { return c.engines[shard] }

// DSN names a database on a shard's engine.
func (c *Cluster) DSN(t testing.TB, shard int, database string) string {
	t.Helper()
	dsn, err := url.Parse(c.engines[shard].ClickHouseDSN)
	require.NoError(t, err)
	dsn.Path = database
	return dsn.String()
}

// Kill ends a shard's engine with no shutdown.
func (c *Cluster) Kill(t testing.TB, shard int) {
	t.Helper()
	text, err := os.ReadFile(embedded.PIDFile(c.options[shard].Dir, "clickhouse"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(string(text))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	c.engines[shard].Close() // which also ends it, should it have been restarted at once
}

// Start brings back a shard that was killed.
func (c *Cluster) Start(t testing.TB, shard int) {
	t.Helper()
	engine, err := attach(c.options[shard])
	require.NoError(t, err)
	c.engines[shard] = engine
}
