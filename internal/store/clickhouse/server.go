package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
)

var oldestServer = proto.Version{Major: 26, Minor: 7}

// server is a connection from outside the database, which need not exist yet.
type server struct {
	*DB
	options  clickhouse.Options // for the database itself
	database string
}

func onServer(options clickhouse.Options, use func(server) error) error {
	outside := options
	outside.Auth.Database, outside.Settings = "system", nil
	db, err := connect(outside)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	return use(server{db, options, options.Auth.Database})
}

// inDatabase is the same connection, for another database.
func (s server) inDatabase(name string) server {
	s.database = name
	s.options.Auth.Database = name
	return s
}

func (s server) checkVersion() error {
	server, err := s.conn.ServerVersion()
	if err != nil {
		return fmt.Errorf("cannot reach ClickHouse at %s: %w", s.options.Addr[0], err)
	}
	return checkServerVersion(server.Version)
}

func checkServerVersion(version proto.Version) error {
	if proto.CheckMinVersion(oldestServer, version) {
		return nil
	}
	return fmt.Errorf("ClickHouse %s is too old: upgrade it to %d.%d or later, or leave out --clickhouse to use the embedded engine",
		version, oldestServer.Major, oldestServer.Minor)
}

// createDatabase needs no right to create one that exists.
func (s server) createDatabase(ctx context.Context, name, engineClause string) error {
	if exists, err := s.hasDatabase(ctx, name); err != nil || exists {
		return err
	}
	if err := s.conn.Exec(ctx, `CREATE DATABASE IF NOT EXISTS `+identifier(name)+engineClause); err != nil {
		return fmt.Errorf("cannot create the database %s (create it, or grant the right to): %w", name, err)
	}
	return nil
}

func (db *DB) hasDatabase(ctx context.Context, name string) (exists bool, err error) {
	err = db.ScanOne(ctx, Query{SQL: `SELECT true FROM system.databases WHERE name = {name:String}`, Args: Args{"name": name}}, &exists)
	return exists, err
}

func (db *DB) hasTable(ctx context.Context, database, name string) (exists bool, err error) {
	err = db.ScanOne(ctx, Query{
		SQL:  `SELECT true FROM system.tables WHERE database = {database:String} AND name = {name:String}`,
		Args: Args{"database": database, "name": name},
	}, &exists)
	return exists, err
}

// identifier and literal are for the statements that take no parameters.
func identifier(name string) string { return quoted(name, "`") }

// Literal quotes a text for SQL, where a parameter cannot stand.
func Literal(text string) string { return quoted(text, "'") }

func quoted(text, quote string) string {
	return quote + strings.NewReplacer(`\`, `\\`, quote, `\`+quote).Replace(text) + quote
}
