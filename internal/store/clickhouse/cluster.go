package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"
)

// On a cluster every host has two databases. The shard database is what a single server has, made by the same
// migrations, with that shard's rows. The front has the DSN's name, and Distributed tables over the first.
const (
	shardSuffix = "_shard"
	clusterMark = "#cluster="
)

// OnCluster gives the DSN with which Open shards the database over a cluster. With no name it changes nothing.
func OnCluster(dsn, name string) string {
	if name == "" {
		return dsn
	}
	return dsn + clusterMark + name
}

// cluster holds the ways past the Distributed tables, to the shard databases.
type cluster struct {
	topology
	options clickhouse.Options // for the front
	hosts   []*DB              // one for each member
	shards  []*DB              // each reaches the first of a shard's replicas that answers
}

// connectCluster dials only the entry.
func connectCluster(ctx context.Context, entry server, name string) (*cluster, error) {
	t, err := readTopology(ctx, entry.DB, name)
	if err != nil {
		return nil, err
	}
	c := &cluster{topology: t, options: entry.options}
	c.options.Settings = t.settings(c.options.Settings)
	if err := c.connect(); err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (db *DB) openCluster(ctx context.Context, entry server, name string) (err error) {
	if db.cluster, err = connectCluster(ctx, entry, name); err != nil {
		return err
	}
	// First, or the databases that a restore has moved aside would be made anew.
	if err := db.cluster.checkWhole(ctx); err != nil {
		return err
	}
	if err := db.cluster.prepare(ctx); err != nil {
		return err
	}
	if fronted, err := entry.hasTable(ctx, db.database, frontView); err != nil || !fronted {
		return errors.Join(err, fmt.Errorf("--clickhouse must name one of the hosts of the cluster %s", name))
	}
	front, err := connect(db.cluster.options)
	if err != nil {
		return err
	}
	unused := db.conn
	db.conn = &topologyCheckedConn{Conn: front.conn, opened: db.cluster.topology}
	return unused.Close()
}

// settings adds to a single server's what a cluster needs.
func (t topology) settings(single clickhouse.Settings) clickhouse.Settings {
	all := maps.Clone(single)
	maps.Copy(all, clickhouse.Settings{
		"distributed_foreground_insert": 1, // so that an insert that has returned is on its shards' disks
		"skip_unavailable_shards":       0,
		"distributed_product_mode":      "global", // a subquery sees every shard
		// These let a shard finish a GROUP BY or LIMIT BY on entity_hash.
		"optimize_skip_unused_shards": 1, "optimize_distributed_group_by_sharding_key": 1,
	})
	if t.replicated {
		maps.Copy(all, replicaSettings(len(t.members)/len(t.weights())))
	}
	return all
}

// inShard gives the options that reach the shard database at the members' addresses.
func inShard(options clickhouse.Options, members ...member) clickhouse.Options {
	options.Auth.Database += shardSuffix
	options.Addr = Mapped(members, member.address)
	options.ConnOpenStrategy = clickhouse.ConnOpenInOrder
	return options
}

func (c *cluster) connect() error {
	for _, replicas := range c.replicas() {
		shard, err := connect(inShard(c.options, replicas...))
		if err != nil {
			return err
		}
		c.shards = append(c.shards, shard)
	}
	for _, m := range c.members {
		host, err := connect(inShard(c.options, m))
		if err != nil {
			return err
		}
		c.hosts = append(c.hosts, host)
	}
	return nil
}

func (c *cluster) close() error {
	return errors.Join(Mapped(slices.Concat(c.hosts, c.shards), (*DB).Close)...)
}

// fromHosts asks every host at once, in the database that holds its rows. It gives all the answers or none.
func fromHosts[T any](ctx context.Context, db *DB, ask func(context.Context, *DB) (T, error)) ([]T, error) {
	hosts := []*DB{db}
	if db.cluster != nil {
		hosts = db.cluster.hosts
	}
	answers := make([]T, len(hosts))
	if err := Together(ctx, len(hosts), func(ctx context.Context, i int) (err error) {
		answers[i], err = ask(ctx, hosts[i])
		return err
	}); err != nil {
		return nil, err
	}
	return answers, nil
}

// OnShards runs work on every shard at once, as on a single server that has only that shard's entities.
// Tables without an entity_hash are empty on all but the first.
func (db *DB) OnShards(ctx context.Context, work func(context.Context, *DB) error) error {
	if db.cluster == nil {
		return work(ctx, db)
	}
	return Together(ctx, len(db.cluster.shards), func(ctx context.Context, i int) error { return work(ctx, db.cluster.shards[i]) })
}

// EachOnShards is Each, for a query in which no row depends on two entities. Every shard runs all of it
// for its own part of the scope. The rows of different shards come in no order, but one at a time.
func (db *DB) EachOnShards(ctx context.Context, q Query, read func(driver.Rows) error) error {
	if db.cluster == nil {
		return db.Each(ctx, q, read)
	}
	var reading sync.Mutex
	err := Together(ctx, len(db.cluster.shards), func(ctx context.Context, i int) error {
		own, part := db.cluster.assignmentOf(i), q
		part.Scope = slices.DeleteFunc(slices.Clone(q.Scope), func(hash uint64) bool { return !own.holds(hash) })
		return db.cluster.shards[i].Each(ctx, part, func(rows driver.Rows) error {
			reading.Lock()
			defer reading.Unlock()
			return read(rows)
		})
	})
	return withQueryName(err)
}

// Together runs work for 0 to count-1 at the same time, and stops at the first error.
func Together(ctx context.Context, count int, work func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range count {
		group.Go(func() error { return work(ctx, i) })
	}
	return group.Wait()
}
