package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
)

const (
	// The database keeps its name: with AS, ClickHouse drops the table aliases from its views.
	backupSQL  = `BACKUP DATABASE %s TO File(%s)`
	restoreSQL = `RESTORE DATABASE %s FROM File(%s)`
	// asideSuffix names the database that a restore replaces, until the restore has succeeded.
	asideSuffix = "_before_restore"
)

// ErrNotEmpty means that a restore would replace facts or keys.
var ErrNotEmpty = errors.New("this installation already holds data: pass --replace to discard it")

// server runs the statements that work on a database as a whole. They can be silent for hours.
type server struct {
	*Store
	database string
}

func onServer(dsn string, use func(server) error) error {
	options, err := connectionOptions(dsn)
	if err != nil {
		return err
	}
	database := options.Auth.Database
	options.Auth.Database, options.ReadTimeout = "system", 48*time.Hour
	conn, err := clickhouse.Open(options)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return use(server{&Store{conn: conn}, database})
}

// quoted is for the statements that take no parameters. Each byte is written in hex, so none can be read as SQL.
func quoted(text, quote string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&escaped, `\x%02x`, b)
	}
	return quote + escaped.String() + quote
}

func (s server) withFile(ctx context.Context, statement, file string) error {
	return s.exec(ctx, query{sql: fmt.Sprintf(statement, quoted(s.database, "`"), quoted(file, "'"))})
}

// Backup has ClickHouse write the whole database to a file within its backups' allowed_path.
func Backup(ctx context.Context, dsn, file string) error {
	return onServer(dsn, func(s server) error { return s.withFile(ctx, backupSQL, file) })
}

// Restore replaces the database with a backup and migrates it. If it fails, the database is as it was.
// What is derived must then be rebuilt, since a backup's tables are not all of one instant.
func Restore(ctx context.Context, dsn, file string, replace bool) error {
	return onServer(dsn, func(s server) error {
		if err := s.setAside(ctx, replace); err != nil {
			return err
		}
		// ClickHouse goes on with a restore whose client has left, so it is waited for.
		ctx = context.WithoutCancel(ctx)
		err := s.withFile(ctx, restoreSQL, file)
		if err == nil {
			err = migrateAt(ctx, dsn)
		}
		if err != nil {
			return errors.Join(err, s.putBack(ctx))
		}
		return s.drop(ctx, s.database+asideSuffix)
	})
}

func migrateAt(ctx context.Context, dsn string) error {
	restored, err := Open(ctx, dsn)
	if err != nil {
		return err
	}
	return restored.Close()
}

func (s server) setAside(ctx context.Context, replace bool) error {
	interrupted, err := s.hasDatabase(ctx, s.database+asideSuffix)
	if err == nil && interrupted {
		err = s.putBack(ctx)
	}
	if err != nil {
		return err
	}
	var rows uint64
	name := args{"name": s.database}
	err = s.scanOne(ctx, query{args: name, sql: `SELECT sum(rows) FROM system.parts
		WHERE database = {name:String} AND active AND (endsWith(table, '_facts') OR table IN ('key_events', 'opt_out_events'))`}, &rows)
	if err == nil && rows > 0 && !replace {
		err = ErrNotEmpty
	}
	if err == nil {
		err = s.exec(ctx, query{sql: `CREATE DATABASE IF NOT EXISTS {name:Identifier}`, args: name})
	}
	if err != nil {
		return err
	}
	return s.rename(ctx, s.database, s.database+asideSuffix)
}

func (s server) putBack(ctx context.Context) error {
	if err := s.drop(ctx, s.database); err != nil {
		return err
	}
	return s.rename(ctx, s.database+asideSuffix, s.database)
}

func (s server) rename(ctx context.Context, from, to string) error {
	return s.exec(ctx, query{sql: `RENAME DATABASE ` + quoted(from, "`") + ` TO ` + quoted(to, "`")})
}

func (s server) drop(ctx context.Context, database string) error {
	return s.exec(ctx, query{sql: `DROP DATABASE IF EXISTS {name:Identifier} SYNC SETTINGS max_table_size_to_drop = 0`, args: args{"name": database}})
}

func (s *Store) hasDatabase(ctx context.Context, name string) (exists bool, err error) {
	err = s.scanOne(ctx, query{sql: `SELECT true FROM system.databases WHERE name = {name:String}`, args: args{"name": name}}, &exists)
	return exists, err
}

// CheckWhole refuses a database that a restore was cut off in.
func (s *Store) CheckWhole(ctx context.Context) error {
	interrupted, err := s.hasDatabase(ctx, s.database+asideSuffix)
	if interrupted {
		return errors.New("a restore is running or was cut off, so the data is not whole: wait for it, or run `assay restore` again")
	}
	return err
}

// RollUpAllProbes computes every day of the rollup again, and removes the rows that no probe accounts for.
func (s *Store) RollUpAllProbes(ctx context.Context) error {
	began, _, err := s.Watermark(ctx)
	if err != nil {
		return err
	}
	if err := s.RollUpProbes(ctx, Stored{UpTo: began}); err != nil {
		return err
	}
	return s.exec(ctx, query{
		sql:  `ALTER TABLE probe_days DELETE WHERE computed_at < fromUnixTimestamp64Micro({began:Int64}) SETTINGS mutations_sync = 1`,
		args: args{"began": began.UnixMicro()},
	})
}
