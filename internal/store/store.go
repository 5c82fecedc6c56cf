// Package store is Assay's only way to ClickHouse. All SQL is here or in the migrations.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
)

const (
	defaultDatabase = "assay"
	maxConnections  = 32
)

var oldestServer = proto.Version{Major: 26, Minor: 7}

// Store is a pool of connections to one migrated database.
type Store struct {
	conn     driver.Conn
	database string
}

// Open connects to the database that the DSN names, creating and migrating it as needed.
func Open(ctx context.Context, dsn string) (*Store, error) {
	options, err := connectionOptions(dsn)
	if err != nil {
		return nil, err
	}
	if err := prepareDatabase(ctx, *options); err != nil {
		return nil, err
	}
	conn, err := clickhouse.Open(options)
	if err != nil {
		return nil, err
	}
	s := &Store{conn: conn, database: options.Auth.Database}
	if err := s.migrate(ctx, options); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends every connection.
func (s *Store) Close() error { return s.conn.Close() }

// Ping tells whether ClickHouse answers.
func (s *Store) Ping(ctx context.Context) error { return s.conn.Ping(ctx) }

// Database is the name of the database in use.
func (s *Store) Database() string { return s.database }

func connectionOptions(dsn string) (*clickhouse.Options, error) {
	options, err := clickhouse.ParseDSN(dsn)
	if err != nil || options.Protocol != clickhouse.Native {
		// The parser's own message would repeat the password.
		return nil, errors.New("the ClickHouse DSN is not of the form clickhouse://USER:PASSWORD@HOST:9000/DATABASE")
	}
	options.Auth.Database = cmp.Or(options.Auth.Database, defaultDatabase)
	options.MaxOpenConns = cmp.Or(options.MaxOpenConns, maxConnections)
	options.MaxIdleConns = cmp.Or(options.MaxIdleConns, maxConnections/4)
	options.DialTimeout = cmp.Or(options.DialTimeout, 10*time.Second)
	// An insert that has returned must be on disk, and be seen in system.processes until then.
	options.Settings["async_insert"] = 0
	options.Settings["distributed_foreground_insert"] = 1
	// One file may span years.
	options.Settings["max_partitions_per_insert_block"] = 0
	// Every key includes the time that partitions its table.
	options.Settings["do_not_merge_across_partitions_select_final"] = 1
	// Compiling costs more than it saves on the small queries of a refresh, and nothing reads the profiles.
	for _, setting := range []string{
		"compile_expressions", "compile_aggregate_expressions", "compile_sort_description",
		"query_profiler_real_time_period_ns", "query_profiler_cpu_time_period_ns", "memory_profiler_step",
	} {
		options.Settings[setting] = 0
	}
	return options, nil
}

func prepareDatabase(ctx context.Context, options clickhouse.Options) error {
	database := options.Auth.Database
	options.Auth.Database, options.Settings = "system", nil
	conn, err := clickhouse.Open(&options)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	server, err := conn.ServerVersion()
	if err != nil {
		return fmt.Errorf("cannot reach ClickHouse at %s (check --clickhouse): %w", options.Addr[0], err)
	}
	if err := checkServerVersion(server.Version); err != nil {
		return err
	}
	name := clickhouse.Named("name", database)
	var exists bool
	if err := conn.QueryRow(ctx, `SELECT toBool(count()) FROM system.databases WHERE name = {name:String}`, name).Scan(&exists); err != nil || exists {
		return err
	}
	if err := conn.Exec(ctx, `CREATE DATABASE IF NOT EXISTS {name:Identifier}`, name); err != nil {
		return fmt.Errorf("cannot create the database %s (create it, or grant the right to): %w", database, err)
	}
	return nil
}

func checkServerVersion(version proto.Version) error {
	if proto.CheckMinVersion(oldestServer, version) {
		return nil
	}
	return fmt.Errorf("ClickHouse %s is too old: upgrade it to %d.%d or later, or leave out --clickhouse to use the embedded engine",
		version, oldestServer.Major, oldestServer.Minor)
}
