package clickhouse

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/stretchr/testify/require"

	"assay/internal/testkit/testenv"
	"assay/migrations"
)

// The database's name needs quoting, to show that the front is made under any.
const shardedDatabase, shardedServices = "as-say", 2000

const someProbes = `INSERT INTO probe_facts (entity, at) SELECT concat('service:s', toString(number)), now() FROM numbers`

// sharded is a store on two shards, with a probe of each of some services.
type sharded struct {
	*DB
	engines *testenv.Cluster
}

func (s sharded) open(t *testing.T, database, cluster string) (*DB, error) {
	opened, err := Open(t.Context(), OnCluster(s.engines.DSN(t, 0, database), cluster))
	if err == nil {
		t.Cleanup(func() { require.NoError(t, opened.Close()) })
	}
	return opened, err
}

func TestACluster(t *testing.T) {
	s := sharded{engines: testenv.NewCluster(t)}
	var err error
	s.DB, err = s.open(t, shardedDatabase, testenv.ClusterName)
	require.NoError(t, err)
	require.NoError(t, s.Exec(t.Context(), Query{SQL: someProbes + fmt.Sprint(`(`, shardedServices, `)`)}))

	t.Run("the watermark waits for every host", s.watermarkWaits)
	t.Run("the watermark passes derived rows", func(t *testing.T) { requireWatermarkPassesDerivedRows(t, s.DB) })
	t.Run("it opens only as it was made", s.opensOnlyAsMade)
	t.Run("a change under a running process is refused", s.changeIsRefused)
	t.Run("the DDL for replicas parses", s.replicatedDDLParses)
	t.Run("a lost shard is restored from its backup", s.lostShardIsRestored)
	t.Run("a later migration reaches the front", s.laterMigration)
	t.Run("backups", func(t *testing.T) { testClusterBackups(t, s.engines) })
}

func (s sharded) watermarkWaits(t *testing.T) {
	// The insert enters at the second host, and this store at the first.
	other, err := Open(t.Context(), OnCluster(s.engines.DSN(t, 1, shardedDatabase), testenv.ClusterName))
	require.NoError(t, err)
	defer func() { _ = other.Close() }()
	batch, err := other.conn.PrepareBatch(t.Context(), `INSERT INTO reading_facts (entity, at, signal, value)`)
	require.NoError(t, err)
	for i := range 10 {
		require.NoError(t, batch.Append(fmt.Sprint("app:a", i), midday, "github_stars", 1.0))
	}
	require.NoError(t, batch.Flush())
	flushed, _, err := s.Watermark(t.Context())
	require.NoError(t, err)
	time.Sleep(4 * watermarkMargin)
	_, mark, err := s.Watermark(t.Context())
	require.NoError(t, err)
	require.True(t, mark.Before(flushed))
	require.NoError(t, batch.Send())

	stored := Stored{After: mark, UpTo: mark.Add(time.Hour)}
	require.Equal(t, []string{"10"}, s.texts(t, Query{SQL: `SELECT toString(count()) FROM reading_facts WHERE ` + StoredWithin, Args: stored.Args()}))
	require.Equal(t, []string{"2"}, s.texts(t, Query{SQL: `SELECT toString(uniqExact(stored_at)) FROM reading_facts`}), "each shard stamps its own rows")
}

func (s sharded) texts(t *testing.T, q Query) []string {
	t.Helper()
	texts, err := SelectAll(t.Context(), s.DB, q, func(text *string) []any { return []any{text} })
	require.NoError(t, err)
	return texts
}

func (s sharded) opensOnlyAsMade(t *testing.T) {
	_, err := s.open(t, "single", "")
	require.NoError(t, err)
	for _, c := range []struct{ database, cluster, want string }{
		{"single", testenv.ClusterName, "holds a single server's data: leave out --clickhouse-cluster"},
		{shardedDatabase, "", "name the cluster with --clickhouse-cluster"},
		{shardedDatabase + shardSuffix, "", "name the cluster with --clickhouse-cluster"},
		{shardedDatabase, "Pair", `knows no cluster named "Pair" (check --clickhouse-cluster); system.clusters has [mirrored, pair,`},
		{shardedDatabase, testenv.ReweightedCluster, "is shard 1 of 2 (weights [1 1], without Keeper), but the cluster now makes it shard 1 of 2 (weights [1 2],"},
		{shardedDatabase, testenv.ShrunkCluster, "but the cluster now makes it shard 1 of 1"},
		{shardedDatabase, testenv.SwappedCluster, "its data is shard 2 of 2"},
		{"new", testenv.MirroredCluster, "has replicas and no Keeper"},
	} {
		_, err := s.open(t, c.database, c.cluster)
		require.ErrorContains(t, err, c.want)
	}
	require.ErrorContains(t, Restore(t.Context(), s.engines.DSN(t, 0, shardedDatabase), BackupFile{}, true), "name the cluster")
}

func (s sharded) changeIsRefused(t *testing.T) {
	shrunk, err := readTopology(t.Context(), s.DB, testenv.ShrunkCluster)
	require.NoError(t, err)
	shrunk.name = testenv.ClusterName
	err = (&DB{conn: &topologyCheckedConn{Conn: s.conn, opened: shrunk}}).ScanOne(t.Context(), Query{SQL: `SELECT count() FROM probe_facts`}, new(uint64))
	require.ErrorContains(t, err, "has changed since this process started")

	require.ErrorContains(t, s.cluster.shards[0].Exec(t.Context(), Query{SQL: someProbes + `(10)`}), "on_its_shard")
}

// The embedded engine cannot replicate, so this is as far as replication is tried.
func (s sharded) replicatedDDLParses(t *testing.T) {
	parses := func(sql string) {
		require.NotEmpty(t, s.texts(t, Query{SQL: `SELECT formatQuery(unhex({sql:String}))`, Args: Args{"sql": fmt.Sprintf("%x", sql)}}))
	}
	replicated := *s.cluster
	replicated.replicated = true
	paths, err := replicated.keeperPaths(t.Context())
	require.NoError(t, err)
	clause := replicatedDatabase(paths[1], member{shard: 2, host: "db", port: 9000})
	require.Equal(t, ` ENGINE = Replicated('/assay/as-say_shard/2', '2', 'db:9000')`, clause)
	require.Equal(t, paths[1], keeperPathInEngine.FindStringSubmatch(clause)[1])
	parses(`CREATE DATABASE assay_shard` + clause)

	files, err := replicatedMigrations(migrations.Files)
	require.NoError(t, err)
	names, err := fs.Glob(files, "*.sql")
	require.NoError(t, err)
	known, tables := s.texts(t, Query{SQL: `SELECT name FROM system.table_engines WHERE supports_replication`}), 0
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		require.NoError(t, err)
		for statement := range strings.SplitSeq(string(text), ";\n") {
			if engine := regexp.MustCompile(`ENGINE = (\w+)`).FindStringSubmatch(statement); engine != nil {
				require.Contains(t, known, engine[1], statement)
				parses(statement)
				tables++
			}
		}
	}
	require.Equal(t, []string{fmt.Sprint(tables)}, s.texts(t, Query{
		SQL:  `SELECT toString(count()) FROM system.tables WHERE database = {name:String} AND engine LIKE '%MergeTree' AND name != 'goose_db_version'`,
		Args: Args{"name": shardedDatabase + shardSuffix},
	}))

	require.NoError(t, s.conn.Exec(clickhouse.Context(t.Context(), clickhouse.WithSettings(replicaSettings(2))), `SELECT 1`))
	require.ErrorContains(t, s.checkMacros(t.Context()), "<macros>")
	require.NoError(t, s.cluster.hosts[0].catchUpWithReplicas(t.Context()))
	now, mark, err := (&DB{database: s.database, cluster: &replicated}).Watermark(t.Context())
	require.NoError(t, err)
	require.WithinDuration(t, now, mark, time.Minute)
}

func TestAClusterWithReplicasMustSuitAQuorum(t *testing.T) {
	a, b, c := member{1, 1, "a", 9000, true}, member{1, 1, "b", 9000, true}, member{2, 1, "c", 9000, true}
	for want, members := range map[string][]member{
		"differ in their number of replicas": {a, b, c},
		"set <internal_replication>":         {{1, 1, "a", 9000, false}, {1, 1, "b", 9000, false}},
		"names a host twice":                 {a, {2, 1, "a", 9000, true}},
	} {
		require.ErrorContains(t, topology{members: members, replicated: true}.check(), want)
	}
	whole := topology{members: []member{a, b, c, {2, 1, "d", 9000, true}}, replicated: true}
	require.NoError(t, whole.check())
	require.Equal(t, 2, whole.settings(clickhouse.Settings{})["insert_quorum"])
}

// These are the steps for one shard in docs/running/operations.md.
func (s sharded) lostShardIsRestored(t *testing.T) {
	front, shard, second := identifier(shardedDatabase), identifier(shardedDatabase+shardSuffix), s.engines.Host(1).ClickHouseDSN
	testenv.Exec(t, second, `BACKUP DATABASE `+shard+` TO File('shard-2.tar')`, `DROP DATABASE `+front+` SYNC`, `DROP DATABASE `+shard+` SYNC`)
	_, err := s.open(t, shardedDatabase, testenv.ClusterName)
	require.ErrorContains(t, err, "shard 2 of the cluster pair has none of the data")
	const count = `SELECT count() FROM probes_in_force`
	require.Error(t, s.ScanOne(t.Context(), Query{SQL: count}, new(uint64)))

	testenv.Exec(t, second, `RESTORE DATABASE `+shard+` FROM File('shard-2.tar')`)
	restored, err := s.open(t, shardedDatabase, testenv.ClusterName)
	require.NoError(t, err)
	var probes uint64
	require.NoError(t, restored.ScanOne(t.Context(), Query{SQL: count}, &probes))
	require.EqualValues(t, shardedServices, probes)
}

func (s sharded) laterMigration(t *testing.T) {
	require.NoError(t, s.OnShards(t.Context(), func(ctx context.Context, shard *DB) (err error) {
		for _, sql := range []string{
			`ALTER TABLE reading_facts ADD COLUMN unit String DEFAULT 'stars'`,
			`CREATE VIEW units AS SELECT unit, count() AS n FROM reading_facts GROUP BY unit`,
			`CREATE VIEW counted_units AS SELECT concat(toString(n), ' ', unit) AS text FROM units`,
			`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`,
		} {
			if err == nil {
				err = shard.conn.Exec(ctx, sql)
			}
		}
		return err
	}))
	require.NoError(t, s.cluster.hosts[0].buildFront(t.Context(), s.DB, testenv.ClusterName, s.cluster.assignmentOf(0)))
	require.Equal(t, []string{"10 stars"}, s.texts(t, Query{SQL: `SELECT text FROM counted_units`}))
}
