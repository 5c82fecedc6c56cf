package clickhouse

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// topology is a cluster as ClickHouse's configuration has it.
type topology struct {
	name       string
	members    []member // by shard
	replicated bool     // whether there is a Keeper
}

// member is one host of a cluster.
type member struct {
	shard, weight   uint32 // shards count from 1
	host            string
	port            uint16
	selfReplicating bool // internal_replication
}

func (m member) address() string { return net.JoinHostPort(m.host, strconv.Itoa(int(m.port))) }

func (m member) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("shard %d at %s: %w", m.shard, m.address(), err)
}

func readMembers(ctx context.Context, db *DB, cluster string) ([]member, error) {
	return SelectAll(ctx, db, Query{
		SQL: `SELECT shard_num, shard_weight, host_name, port, toBool(internal_replication) FROM system.clusters
			WHERE cluster = {name:String} ORDER BY shard_num, replica_num`,
		Args: Args{"name": cluster},
	}, func(m *member) []any { return []any{&m.shard, &m.weight, &m.host, &m.port, &m.selfReplicating} })
}

func readTopology(ctx context.Context, db *DB, name string) (t topology, err error) {
	t.name = name
	if t.members, err = readMembers(ctx, db, name); err != nil {
		return t, err
	}
	if len(t.members) == 0 {
		known, err := SelectAll(ctx, db, Query{SQL: `SELECT DISTINCT cluster FROM system.clusters ORDER BY cluster`},
			func(name *string) []any { return []any{name} })
		if err != nil {
			return t, err
		}
		return t, fmt.Errorf("ClickHouse knows no cluster named %q (check --clickhouse-cluster); system.clusters has [%s]", name, strings.Join(known, ", "))
	}
	// ClickHouse has this table only when its configuration names a Keeper.
	if t.replicated, err = db.hasTable(ctx, "system", "zookeeper"); err != nil {
		return t, err
	}
	return t, t.check()
}

func (t topology) check() error {
	shards := t.replicas()
	for _, replicas := range shards {
		switch {
		case len(replicas) > 1 && !t.replicated:
			return fmt.Errorf("the cluster %s has replicas and no Keeper: configure <zookeeper>, or give each shard one host", t.name)
		case len(replicas) > 1 && !replicas[0].selfReplicating:
			return fmt.Errorf("the cluster %s has replicas: set <internal_replication> to true in each <shard>", t.name)
		case len(replicas) != len(shards[0]):
			return fmt.Errorf("the shards of the cluster %s differ in their number of replicas: give each the same", t.name)
		}
	}
	addresses := Mapped(t.members, member.address)
	slices.Sort(addresses)
	if len(slices.Compact(addresses)) < len(t.members) {
		return fmt.Errorf("the cluster %s names a host twice: give each host one shard", t.name)
	}
	return nil
}

// replicas lists the members of each shard.
func (t topology) replicas() [][]member {
	shards := make([][]member, t.members[len(t.members)-1].shard)
	for _, m := range t.members {
		shards[m.shard-1] = append(shards[m.shard-1], m)
	}
	return shards
}

func (t topology) weights() []uint32 {
	return Mapped(t.replicas(), func(replicas []member) uint32 { return replicas[0].weight })
}

// topologyCheckedConn refuses to work once the cluster has changed. ClickHouse takes up a new configuration
// while it runs, and its Distributed tables would then leave out a shard without a word.
type topologyCheckedConn struct {
	driver.Conn
	opened    topology
	checkedAt atomic.Pointer[time.Time]
}

const checkTopologyEvery = time.Second

func (c *topologyCheckedConn) Query(ctx context.Context, sql string, values ...any) (driver.Rows, error) {
	if err := c.check(ctx); err != nil {
		return nil, err
	}
	return c.Conn.Query(ctx, sql, values...)
}

func (c *topologyCheckedConn) check(ctx context.Context) error {
	if last := c.checkedAt.Load(); last != nil && time.Since(*last) < checkTopologyEvery {
		return nil
	}
	members, err := readMembers(ctx, &DB{conn: c.Conn}, c.opened.name)
	if err != nil {
		return err
	}
	if !slices.Equal(members, c.opened.members) {
		return fmt.Errorf("the cluster %s has changed since this process started: put it back, or start the process again", c.opened.name)
	}
	c.checkedAt.Store(new(time.Now()))
	return nil
}
