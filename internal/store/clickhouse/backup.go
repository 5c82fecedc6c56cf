package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// asideSuffix names the database that a restore replaces, until the restore has succeeded.
const asideSuffix = "_before_restore"

// BackupFile is a backup within ClickHouse's allowed_path.
type BackupFile struct {
	Path     string
	Database string // the name that it has there; "" tries the usual one, and then this database's
}

var (
	// ErrNotEmpty means that a restore would replace facts or keys.
	ErrNotEmpty = errors.New("this installation already holds data: pass --replace to discard it")
	// ErrShardByShard refuses to back up or restore a cluster as a whole.
	ErrShardByShard = errors.New("a cluster is backed up and restored shard by shard, with ClickHouse's own BACKUP and RESTORE: see docs/running/operations.md")
)

// onSingleServer is for the statements that move a whole database. They can be silent for hours.
func onSingleServer(ctx context.Context, dsn string, use func(server) error) error {
	options, clusterName, err := connectionOptions(dsn)
	if err != nil {
		return err
	}
	if clusterName != "" {
		return ErrShardByShard
	}
	options.ReadTimeout = 48 * time.Hour
	return onServer(*options, func(s server) error {
		if err := s.checkNotSharded(ctx); err != nil {
			return err
		}
		return use(s)
	})
}

// Backup has ClickHouse write the whole database to a file within its backups' allowed_path.
// It always has the usual name there, since ClickHouse cannot be asked which databases a file holds.
func Backup(ctx context.Context, dsn, file string) error {
	return onSingleServer(ctx, dsn, func(s server) error {
		return s.Exec(ctx, Query{SQL: fmt.Sprintf(`BACKUP DATABASE %s AS %s TO File(%s)`, identifier(s.database), defaultDatabase, Literal(file))})
	})
}

// Restore replaces the database with a backup and migrates it. Revocations of keys, and opt-outs, are kept. If it fails, the database is as it was.
// What is derived must then be rebuilt, since a backup's tables are not all of one instant.
func Restore(ctx context.Context, dsn string, from BackupFile, replace bool) error {
	return onSingleServer(ctx, dsn, func(s server) error {
		if err := s.setAside(ctx, replace); err != nil {
			return err
		}
		// ClickHouse goes on with a restore whose client has left, so it is waited for.
		ctx = context.WithoutCancel(ctx)
		err := s.load(ctx, from)
		if err == nil {
			err = migrateAt(ctx, dsn)
		}
		if err == nil {
			err = s.keepRevocations(ctx)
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
	err = s.ScanOne(ctx, Query{Args: Args{"name": s.database}, SQL: `SELECT sum(rows) FROM system.parts
		WHERE database = {name:String} AND active AND (endsWith(table, '_facts') OR table IN ('key_events', 'opt_out_events'))`}, &rows)
	if err == nil && rows > 0 && !replace {
		err = ErrNotEmpty
	}
	if err == nil {
		err = s.createDatabase(ctx, s.database, "")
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
	return s.Exec(ctx, Query{SQL: `RENAME DATABASE ` + identifier(from) + ` TO ` + identifier(to)})
}

func (s server) drop(ctx context.Context, database string) error {
	return s.Exec(ctx, Query{SQL: `DROP DATABASE IF EXISTS {name:Identifier} SYNC SETTINGS max_table_size_to_drop = 0`, Args: Args{"name": database}})
}

// CheckWhole refuses a database that a restore was cut off in.
func (db *DB) CheckWhole(ctx context.Context) error {
	interrupted, err := db.hasDatabase(ctx, db.database+asideSuffix)
	if interrupted {
		return errors.New("a restore is running or was cut off, so the data is not whole: wait for it, or run `assay restore` again")
	}
	return err
}
