package clickhouse

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"testing/fstest"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/pressly/goose/v3/database"
)

// replicatedDatabase is the engine clause that has Keeper carry a shard's DDL to its replicas, later ones too.
func replicatedDatabase(keeperPath string, m member) string {
	return fmt.Sprintf(` ENGINE = Replicated(%s, '%d', %s)`, Literal(keeperPath), m.shard, Literal(m.address()))
}

// newKeeperPaths gives each shard a path of its own, since its assignment and constraints differ from the others'.
func (c *cluster) newKeeperPaths(suffix string) []string {
	paths := make([]string, len(c.shards))
	for i := range paths {
		paths[i] = fmt.Sprintf("/assay/%s/%d%s", url.PathEscape(c.options.Auth.Database+shardSuffix), i+1, suffix)
	}
	return paths
}

var keeperPathInEngine = regexp.MustCompile(`Replicated\('([^']+)'`)

// keeperPaths asks the replicas for their paths, since a restore changes them and a new replica must join the others.
func (c *cluster) keeperPaths(ctx context.Context) ([]string, error) {
	paths := c.newKeeperPaths("")
	if !c.replicated {
		return paths, nil
	}
	err := c.onMembers(func(m member, s server) error {
		var engine string
		err := s.ScanOne(ctx, Query{SQL: `SELECT engine_full FROM system.databases WHERE name = {name:String}`, Args: Args{"name": s.database + shardSuffix}}, &engine)
		if found := keeperPathInEngine.FindStringSubmatch(engine); found != nil {
			paths[m.shard-1] = found[1]
		}
		return err
	})
	return paths, err
}

// checkMacros asks for what the tables' paths in Keeper are made from. ClickHouse creates them
// without it, and then cannot load them after a restart.
func (db *DB) checkMacros(ctx context.Context) error {
	var defined uint64
	err := db.ScanOne(ctx, Query{SQL: `SELECT count() FROM system.macros WHERE macro IN ('shard', 'replica')`}, &defined)
	if err == nil && defined < 2 {
		err = errors.New("replication needs <shard> and <replica> in its <macros>")
	}
	return err
}

// replicaSettings make a write return once every replica has it, so that any of them may answer the next read.
func replicaSettings(replicas int) clickhouse.Settings {
	return clickhouse.Settings{
		"insert_quorum": replicas, "insert_quorum_timeout": 30_000, "alter_sync": 2,
		// Keys already make a repeat harmless, and rows that were dropped are written again unchanged.
		"deduplicate_insert": "disable",
		"fallback_to_stale_replicas_for_distributed_queries": 0,
		"distributed_ddl_output_mode":                        "none",
	}
}

var mergeTreeEngine = regexp.MustCompile(`(?i:\b(ENGINE\s*=\s*))(\w*MergeTree)\b`)

// replicatedTables needs to add no arguments: in a Replicated database the tables choose their own paths.
func replicatedTables(statements string) string {
	return mergeTreeEngine.ReplaceAllString(statements, "${1}Replicated${2}")
}

func replicatedMigrations(files fs.FS) (fs.FS, error) {
	names, err := fs.Glob(files, "*.sql")
	rewritten := fstest.MapFS{}
	for i := 0; i < len(names) && err == nil; i++ {
		var text []byte
		text, err = fs.ReadFile(files, names[i])
		rewritten[names[i]] = &fstest.MapFile{Data: []byte(replicatedTables(string(text)))}
	}
	return rewritten, err
}

// replicatedVersions has goose keep its record where every replica of the shard sees it.
type replicatedVersions struct{ database.Store }

func (r replicatedVersions) CreateVersionTable(ctx context.Context, db database.DBTxConn) error {
	return r.Store.CreateVersionTable(ctx, replicatingConn{db})
}

type replicatingConn struct{ database.DBTxConn }

func (c replicatingConn) ExecContext(ctx context.Context, statement string, values ...any) (sql.Result, error) {
	return c.DBTxConn.ExecContext(ctx, replicatedTables(statement), values...)
}

// catchUpWithReplicas waits until a host that is new, or was away, has all of its shard's rows.
func (db *DB) catchUpWithReplicas(ctx context.Context) error {
	tables, err := SelectAll(ctx, db, Query{SQL: `SELECT table FROM system.replicas WHERE database = currentDatabase()`},
		func(table *string) []any { return []any{table} })
	for i := 0; i < len(tables) && err == nil; i++ {
		err = db.conn.Exec(ctx, `SYSTEM SYNC REPLICA `+identifier(tables[i])+` LIGHTWEIGHT`)
	}
	return err
}
