package clickhouse

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/testenv"
)

// restoring is a database on two shards, which a test replaces again and again.
type restoring struct {
	*testing.T
	engines *testenv.Cluster
	dsn     string
}

const restoredDatabase = "re-stored"

func (r restoring) exec(shard int, statements ...string) {
	r.Helper()
	testenv.Exec(r, r.engines.Host(shard).ClickHouseDSN, statements...)
}

func (r restoring) restore(path string, replace bool) error {
	return Restore(r.Context(), r.dsn, BackupFile{Path: path}, replace)
}

// ask opens the data, as any command does.
func (r restoring) ask(expression string) (answer string) {
	r.Helper()
	db, err := Open(r.Context(), r.dsn)
	require.NoError(r, err)
	defer func() { require.NoError(r, db.Close()) }()
	require.NoError(r, db.CheckWhole(r.Context()))
	require.NoError(r, db.ScanOne(r.Context(), Query{SQL: `SELECT assumeNotNull(toString(` + expression + `))`}, &answer))
	return answer
}

func (r restoring) file(shard int, name string) string {
	return filepath.Join(r.engines.Host(shard).BackupDir, name)
}

// mix makes a backup of the two files.
func (r restoring) mix(name, first, second string) string {
	require.NoError(r, os.Link(first, r.file(0, shardPath(name, 1))))
	require.NoError(r, os.Link(second, r.file(1, shardPath(name, 2))))
	return name
}

func (r restoring) onCluster(use func(*cluster) error) {
	r.Helper()
	require.NoError(r, onUnopened(r.Context(), r.dsn, nil, use))
}

// backUpByHand makes a backup of schema 14 with 100 probes, with plain SQL on each shard.
func (r restoring) backUpByHand() {
	r.dsn = OnCluster(r.engines.DSN(r, 0, defaultDatabase), testenv.ClusterName)
	r.onCluster(func(c *cluster) error {
		require.NoError(r, c.createShards(r.Context(), c.newKeeperPaths("")))
		return c.onEveryShard(r.Context(), func(shard int) error { return migrateTo(r.Context(), inShard(c.options, c.members[shard]), 14, false) })
	})
	for shard := range 2 {
		r.exec(shard, fmt.Sprintf(`INSERT INTO assay_shard.probe_facts (entity, at)
			SELECT concat('service:s', toString(number)) AS id, now() FROM numbers(100) WHERE sipHash64(id) %% 2 = %d`, shard),
			fmt.Sprintf(`BACKUP DATABASE assay_shard TO File('assay-shard-%d.tar')`, shard+1))
	}
}

func testClusterBackups(t *testing.T, engines *testenv.Cluster) {
	// It enters at the second host, though the first says whether a restore is unfinished.
	r := restoring{t, engines, OnCluster(engines.DSN(t, 1, restoredDatabase), testenv.ClusterName)}
	front, shard := identifier(restoredDatabase), identifier(restoredDatabase+shardSuffix)
	const probes = `(SELECT count() FROM probes_in_force)`
	const databases = `(SELECT count() FROM cluster(pair, system.databases) WHERE startsWith(name, 're-stored'))`
	addProbe := func(id string) {
		r.exec(0, `INSERT INTO `+front+`.probe_facts (entity, at) SETTINGS distributed_foreground_insert = 1 VALUES ('`+id+`', now())`)
	}

	r.backUpByHand()
	require.NoError(t, r.restore("assay.tar", false))
	require.Equal(t, "100", r.ask(probes))
	require.NotEqual(t, "14", r.ask(`(SELECT min(last) FROM (SELECT max(version_id) AS last FROM cluster(pair, 're-stored_shard', goose_db_version) GROUP BY _shard_num))`))

	addProbe("service:kept")
	written, err := Backup(t.Context(), r.dsn, "one.tar")
	require.NoError(t, err)
	require.Equal(t, []string{"one-shard-1.tar", "one-shard-2.tar"}, Mapped(written, func(f ShardFile) string { return f.Path }))
	addProbe("service:later")
	_, err = Backup(t.Context(), r.dsn, "two.tar")
	require.NoError(t, err)
	first, second := r.file(0, "one-shard-1.tar"), r.file(1, "one-shard-2.tar")

	require.ErrorIs(t, r.restore("one.tar", false), ErrNotEmpty)
	require.NoError(t, os.Link(first, r.file(0, "half-shard-1.tar")))
	for path, want := range map[string]string{
		"half.tar":                          "shard 2 has no file half-shard-2.tar",
		r.mix("swapped.tar", second, first): "swapped-shard-1.tar is a backup of shard 2 of 2",
		r.mix("mixed.tar", first, r.file(1, "two-shard-2.tar")): "are parts of different backups",
	} {
		require.ErrorContains(t, r.restore(path, true), want)
	}

	require.NoError(t, os.Link(first, r.file(1, "moved-shard-1.tar")))
	r.onCluster(func(c *cluster) error {
		found, err := c.findShardBackup(t.Context(), BackupFile{Path: "moved.tar"}, c.members)
		require.Equal(t, c.members[1], found.host, "were both hosts its replicas, either could have a shard's file")
		return err
	})

	// This one passes the checks, and fails once the old data lies aside.
	for i := range 2 {
		r.exec(i, fmt.Sprintf(`BACKUP TABLE %[1]s.goose_db_version, TABLE %[1]s.shard_place TO File('bare-shard-%d.tar')`, shard, i+1))
	}
	require.ErrorContains(t, r.restore("bare.tar", true), "not found in backup")
	require.Equal(t, "(102,4)", r.ask(`(`+probes+`, `+databases+`)`))

	// As a restore leaves it when it is killed before it has reached the second host.
	r.exec(0, `RENAME DATABASE `+front+` TO `+identifier(restoredDatabase+asideSuffix))
	r.exec(0, `RENAME DATABASE `+shard+` TO `+identifier(restoredDatabase+shardSuffix+asideSuffix), `CREATE DATABASE `+shard)
	_, err = Open(t.Context(), r.dsn)
	require.ErrorIs(t, err, errNotWhole)
	require.ErrorIs(t, r.restore("one.tar", false), ErrNotEmpty)
	require.Equal(t, "(102,4)", r.ask(`(`+probes+`, `+databases+`)`))

	// As one leaves it when it is killed while it drops the old data, which must not come back.
	r.exec(1, `CREATE DATABASE `+identifier(restoredDatabase+shardSuffix+asideSuffix))
	require.ErrorIs(t, r.restore("one.tar", false), ErrNotEmpty)
	require.Equal(t, "102", r.ask(probes))

	r.exec(0, `INSERT INTO `+shard+`.key_events (id, at, revoked) VALUES ('leaked', now(), true)`,
		`INSERT INTO `+shard+`.opt_out_events (host, at) VALUES ('quiet.example.com', now())`)
	r.exec(1, `DROP DATABASE `+front+` SYNC`, `DROP DATABASE `+shard+` SYNC`)
	require.NoError(t, r.restore("one.tar", true))
	require.Equal(t, "(101,4,'leaked','quiet.example.com')",
		r.ask(`(`+probes+`, `+databases+`, (SELECT id FROM key_events WHERE revoked), (SELECT host FROM opt_out_events))`))
}

func TestAShardsFileKeepsTheEndingThatChoosesItsFormat(t *testing.T) {
	for path, want := range map[string]string{
		"assay.tar": "assay-shard-2.tar", "a.tar/b.1.tar.gz": "a.tar/b.1-shard-2.tar.gz", "assay.zip": "assay-shard-2.zip", "2026.06.17": "2026.06.17-shard-2",
	} {
		require.Equal(t, want, shardPath(path, 2))
	}
}
