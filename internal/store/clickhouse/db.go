// Package clickhouse is the connection: queries, inserts, migrations, clusters and backups. It knows no topic's tables.
package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/platform/fair"
)

const (
	defaultDatabase = "assay"
	maxConnections  = 32
)

// DB is a pool of connections to one migrated database.
type DB struct {
	conn      driver.Conn
	database  string
	callers   *fair.Queue
	cluster   *cluster // nil on a single server
	horizon   *atomic.Pointer[horizonReading]
	corrected func() (Scope, error) // nil unless it came from ForComputation
}

// Open connects to the database that the DSN names, creating and migrating it as needed.
func Open(ctx context.Context, dsn string) (*DB, error) {
	options, clusterName, err := connectionOptions(dsn)
	if err != nil {
		return nil, err
	}
	db, err := connect(*options)
	if err != nil {
		return nil, err
	}
	err = onServer(*options, func(entry server) error {
		if err := entry.checkVersion(); err != nil {
			return fmt.Errorf("%w (check --clickhouse)", err)
		}
		if clusterName != "" {
			return db.openCluster(ctx, entry, clusterName)
		}
		if err := entry.checkNotSharded(ctx); err != nil {
			return err
		}
		if err := entry.createDatabase(ctx, db.database, ""); err != nil {
			return err
		}
		return db.whileMigrating(ctx, func() error { return migrate(ctx, *options, false) })
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// connect dials nothing yet.
func connect(options clickhouse.Options) (*DB, error) {
	conn, err := clickhouse.Open(&options)
	return &DB{conn: conn, database: options.Auth.Database, callers: fair.NewQueue(callerQueries), horizon: new(atomic.Pointer[horizonReading])}, err
}

// Close ends every connection.
func (db *DB) Close() error {
	err := db.conn.Close()
	if db.cluster != nil {
		err = errors.Join(err, db.cluster.close())
	}
	return err
}

// Database is the name of the database in use.
func (db *DB) Database() string { return db.database }

func connectionOptions(dsn string) (options *clickhouse.Options, clusterName string, err error) {
	dsn, clusterName, _ = strings.Cut(dsn, clusterMark)
	options, err = clickhouse.ParseDSN(dsn)
	if err != nil || options.Protocol != clickhouse.Native {
		// The parser's own message would repeat the password.
		return nil, "", errors.New("the ClickHouse DSN is not of the form clickhouse://USER:PASSWORD@HOST:9000/DATABASE")
	}
	options.Auth.Database = cmp.Or(options.Auth.Database, defaultDatabase)
	options.MaxOpenConns = cmp.Or(options.MaxOpenConns, maxConnections)
	options.MaxIdleConns = cmp.Or(options.MaxIdleConns, maxConnections/2)
	options.DialTimeout = cmp.Or(options.DialTimeout, 10*time.Second)
	options.FreeBufOnConnRelease = true // or each keeps the size of its largest insert
	// An insert that has returned must be on disk, and be seen in system.processes until then.
	options.Settings["async_insert"] = 0
	// Merging within each insert takes longer than all the rest of it, and FINAL does the same later.
	options.Settings["optimize_on_insert"] = 0
	// A refresh looks up scattered entities, which takes fewer steps in the index with a narrow search.
	options.Settings["merge_tree_coarse_index_granularity"] = 3
	// So that FINAL merges only their rows, and not all of their granules.
	options.Settings["optimize_move_to_prewhere_if_final"] = 1
	// One file may span years.
	options.Settings["max_partitions_per_insert_block"] = 0
	// Every key includes the time that partitions its table.
	options.Settings["do_not_merge_across_partitions_select_final"] = 1
	// The driver fills and reads such columns by reflection, a cell at a time; the server converts them faster.
	options.Settings["low_cardinality_allow_in_native_format"] = 0
	// Compiling costs more than it saves on the small queries of a refresh, and nothing reads the profiles.
	for _, setting := range []string{
		"compile_expressions", "compile_aggregate_expressions", "compile_sort_description",
		"query_profiler_real_time_period_ns", "query_profiler_cpu_time_period_ns", "memory_profiler_step", "send_profile_events",
	} {
		options.Settings[setting] = 0
	}
	return options, clusterName, nil
}
