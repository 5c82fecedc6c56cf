package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pressly/goose/v3"
)

// assignmentView, in each shard database, records its assignment for good.
const assignmentView = "shard_place"

// shardAssignment says which entities a shard holds, and how.
type shardAssignment struct {
	shard      uint32 // from 1
	weights    []uint32
	replicated bool
}

func (t topology) assignmentOf(shardIndex int) shardAssignment {
	return shardAssignment{uint32(shardIndex + 1), t.weights(), t.replicated}
}

func (p shardAssignment) String() string {
	keeper := "without"
	if p.replicated {
		keeper = "with"
	}
	return fmt.Sprintf("shard %d of %d (weights %v, %s Keeper)", p.shard, len(p.weights), p.weights, keeper)
}

// slots follows Distributed: a row is the shard's if from ≤ its key modulo total < until.
func (p shardAssignment) slots() (from, until, total uint64) {
	for i, weight := range p.weights {
		if i+1 == int(p.shard) {
			from, until = total, total+uint64(weight)
		}
		total += uint64(weight)
	}
	return from, until, total
}

func (p shardAssignment) holds(hash uint64) bool {
	from, until, total := p.slots()
	return hash%total >= from && hash%total < until
}

// checkNotSharded keeps a cluster's front, or one of its shards, from being taken for a single server's database.
func (s server) checkNotSharded(ctx context.Context) error {
	for _, database := range []string{s.database, s.database + shardSuffix} {
		if sharded, err := s.hasTable(ctx, database, assignmentView); err != nil {
			return err
		} else if sharded {
			return fmt.Errorf("the database %s is part of a cluster's data: name the cluster with --clickhouse-cluster, and the database without %s",
				s.database, shardSuffix)
		}
	}
	return nil
}

// onMember connects to a host from outside its databases.
func (c *cluster) onMember(m member, use func(server) error) error {
	options := c.options
	options.Addr = []string{m.address()}
	return m.blame(onServer(options, use))
}

// onMembers is onMember for each host in turn.
func (c *cluster) onMembers(use func(member, server) error) error {
	for _, m := range c.members {
		if err := c.onMember(m, func(s server) error { return use(m, s) }); err != nil {
			return err
		}
	}
	return nil
}

// prepare checks every host before it changes any. Every shard has its assignment before one is migrated,
// so a start that was cut off can be told from a shard that has lost its data.
func (c *cluster) prepare(ctx context.Context) error {
	if err := c.survey(ctx); err != nil {
		return err
	}
	paths, err := c.keeperPaths(ctx)
	if err == nil {
		err = c.createShards(ctx, paths)
	}
	for i := 0; i < len(c.members) && err == nil; i++ {
		m, host := c.members[i], c.hosts[i]
		err = m.blame(host.whileMigrating(ctx, func() error { return c.migrateHost(ctx, m, host) }))
	}
	return err
}

// createShards makes the databases that are missing. It takes each shard's path in Keeper.
func (c *cluster) createShards(ctx context.Context, paths []string) error {
	return c.onMembers(func(m member, s server) error {
		return s.recordAssignment(ctx, m, c.assignmentOf(int(m.shard-1)), paths[m.shard-1])
	})
}

func (c *cluster) migrateHost(ctx context.Context, m member, host *DB) error {
	options := c.options
	if c.replicated {
		if err := host.catchUpWithReplicas(ctx); err != nil {
			return err
		}
	}
	if err := migrate(ctx, inShard(options, m), c.replicated); err != nil {
		return err
	}
	// From inside the front, since a view names a parameterised view without its database.
	options.Addr = []string{m.address()}
	front, err := connect(options)
	if err != nil {
		return err
	}
	return errors.Join(host.buildFront(ctx, front, c.name, c.assignmentOf(int(m.shard-1))), front.Close())
}

func (c *cluster) survey(ctx context.Context) error {
	inUse := false
	if err := c.onMembers(func(_ member, s server) error {
		migrated, err := s.fitsCluster(ctx, c.topology)
		inUse = inUse || migrated
		return err
	}); err != nil {
		return err
	}
	placed := make([]bool, len(c.shards))
	if err := c.onMembers(func(m member, s server) error {
		found, err := s.checkAssignment(ctx, c.assignmentOf(int(m.shard-1)))
		placed[m.shard-1] = placed[m.shard-1] || found
		return err
	}); err != nil {
		return err
	}
	if empty := slices.Index(placed, false); inUse && empty >= 0 {
		return fmt.Errorf("shard %d of the cluster %s has none of the data that the others have: restore it from a backup", empty+1, c.name)
	}
	return nil
}

// fitsCluster also tells whether the host's shard database has been migrated.
func (s server) fitsCluster(ctx context.Context, t topology) (migrated bool, err error) {
	if err := s.checkVersion(); err != nil {
		return false, err
	}
	if own, err := readTopology(ctx, s.DB, t.name); err != nil {
		return false, err
	} else if !slices.Equal(own.members, t.members) || own.replicated != t.replicated {
		return false, fmt.Errorf("it differs from the host in --clickhouse in the cluster %s or in having a Keeper: configure every host alike", t.name)
	}
	if t.replicated {
		if err := s.checkMacros(ctx); err != nil {
			return false, err
		}
	}
	if single, err := s.hasTable(ctx, s.database, goose.DefaultTablename); err != nil {
		return false, err
	} else if single {
		return false, fmt.Errorf("the database %s holds a single server's data: leave out --clickhouse-cluster, or name a new database", s.database)
	}
	return s.hasTable(ctx, s.database+shardSuffix, goose.DefaultTablename)
}

func (s server) checkAssignment(ctx context.Context, wanted shardAssignment) (found bool, err error) {
	database := s.database + shardSuffix
	// In this order, since another process may be setting the shard up.
	migrated, err := s.hasTable(ctx, database, goose.DefaultTablename)
	if err == nil {
		found, err = s.hasTable(ctx, database, assignmentView)
	}
	if err == nil && migrated && !found {
		err = errors.New("the database " + database + " is in use, and is no shard: name another in --clickhouse")
	}
	if err != nil || !found {
		return false, err
	}
	stored, err := s.readAssignment(ctx, database)
	if err == nil && stored.String() != wanted.String() {
		err = fmt.Errorf("its data is %s, but the cluster now makes it %s: put the cluster back as it was, since rows do not move between shards", stored, wanted)
	}
	return true, err
}

func (db *DB) readAssignment(ctx context.Context, database string) (p shardAssignment, err error) {
	err = db.ScanOne(ctx, Query{SQL: `SELECT shard, weights, replicated FROM ` + qualified(database, assignmentView)}, &p.shard, &p.weights, &p.replicated)
	return p, err
}

func (s server) recordAssignment(ctx context.Context, m member, p shardAssignment, keeperPath string) error {
	database, engine := s.database+shardSuffix, ""
	if p.replicated {
		engine = replicatedDatabase(keeperPath, m)
	}
	err := errors.Join(s.createDatabase(ctx, s.database, ""), s.createDatabase(ctx, database, engine))
	if err == nil && p.replicated {
		err = s.conn.Exec(ctx, `SYSTEM SYNC DATABASE REPLICA `+identifier(database))
	}
	if err != nil {
		return err
	}
	if found, err := s.checkAssignment(ctx, p); err != nil || found {
		return err
	}
	return s.Exec(ctx, Query{SQL: fmt.Sprintf(`CREATE VIEW IF NOT EXISTS %s.%s AS
		SELECT toUInt32(%d) AS shard, CAST(%s, 'Array(UInt32)') AS weights, %t AS replicated
		COMMENT 'Which part of a cluster''s data this database holds'`, identifier(database), assignmentView, p.shard, JSONText(p.weights), p.replicated)})
}
