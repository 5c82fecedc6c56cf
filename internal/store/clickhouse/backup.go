package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// asideSuffix names the database that a restore replaces, until the restore has succeeded.
	asideSuffix = "_before_restore"
	// longestSilence is for the statements that move a whole database.
	longestSilence = 48 * time.Hour
)

// BackupFile is a backup within ClickHouse's allowed_path.
type BackupFile struct {
	Path     string
	Database string // the name that it has there; "" tries the usual one, and then this database's
}

func (f BackupFile) databasesToTry(own string) []string {
	if f.Database != "" {
		return []string{f.Database}
	}
	return []string{defaultDatabase, own}
}

var (
	// ErrNotEmpty means that a restore would replace facts or keys.
	ErrNotEmpty = errors.New("this installation already holds data: pass --replace to discard it")

	errNotWhole = errors.New("a restore is running or was cut off, so the data is not whole: wait for it, or run `assay restore` again")
)

// onUnopened runs one of the two functions, on data that need not be there or be whole.
func onUnopened(ctx context.Context, dsn string, single func(server) error, sharded func(*cluster) error) error {
	options, clusterName, err := connectionOptions(dsn)
	if err != nil {
		return err
	}
	options.ReadTimeout = longestSilence
	return onServer(*options, func(entry server) error {
		if clusterName == "" {
			if err := entry.checkNotSharded(ctx); err != nil {
				return err
			}
			return single(entry)
		}
		// This is how long a replica may take to fetch what was restored.
		entry.options.Settings["receive_timeout"] = int(longestSilence.Seconds())
		c, err := connectCluster(ctx, entry, clusterName)
		if err != nil {
			return err
		}
		return errors.Join(sharded(c), c.close())
	})
}

// Backup has ClickHouse write the whole database to a file within its backups' allowed_path.
// It always has the usual name there, since ClickHouse cannot be asked which databases a file holds.
// A cluster writes a file for each shard instead, and those are returned.
func Backup(ctx context.Context, dsn, file string) (written []ShardFile, err error) {
	err = onUnopened(ctx, dsn, func(s server) error {
		return s.Exec(ctx, Query{SQL: fmt.Sprintf(`BACKUP DATABASE %s AS %s TO File(%s)`, identifier(s.database), defaultDatabase, Literal(file))})
	}, func(c *cluster) (err error) {
		written, err = c.backUp(ctx, file)
		return err
	})
	return written, err
}

// BackupRunning tells whether any host is backing this database up, whoever asked for it.
func (db *DB) BackupRunning(ctx context.Context) (bool, error) {
	running, err := fromHosts(ctx, db, func(ctx context.Context, host *DB) (running bool, err error) {
		err = host.ScanOne(ctx, Query{
			SQL:  `SELECT toBool(count()) FROM system.processes WHERE query_kind = 'Backup' AND position(query, {database:String}) > 0`,
			Args: Args{"database": db.database},
		}, &running)
		return running, err
	})
	return slices.Contains(running, true), err
}

// Restore replaces the database with a backup and migrates it. Revocations of keys, and opt-outs, are kept. If it fails, the database is as it was.
// What is derived must then be rebuilt, since a backup's tables are not all of one instant.
func Restore(ctx context.Context, dsn string, from BackupFile, replace bool) error {
	return onUnopened(ctx, dsn,
		func(s server) error { return s.restore(ctx, dsn, from, replace) },
		func(c *cluster) error { return c.restore(ctx, from, replace) })
}

func (s server) restore(ctx context.Context, dsn string, from BackupFile, replace bool) error {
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
	if !replace {
		if err := s.checkEmpty(ctx); err != nil {
			return err
		}
	}
	return s.moveAside(ctx)
}

func (s server) checkEmpty(ctx context.Context) error {
	var rows uint64
	err := s.ScanOne(ctx, Query{Args: Args{"name": s.database}, SQL: `SELECT sum(rows) FROM system.parts
		WHERE database = {name:String} AND active AND (endsWith(table, '_facts') OR table IN ('key_events', 'opt_out_events'))`}, &rows)
	if err == nil && rows > 0 {
		return ErrNotEmpty
	}
	return err
}

// moveAside leaves a database aside even where there was none, since that is the sign of a restore.
func (s server) moveAside(ctx context.Context) error {
	if err := s.createDatabase(ctx, s.database, ""); err != nil {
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
	if db.cluster != nil {
		return db.cluster.checkWhole(ctx)
	}
	interrupted, err := db.hasDatabase(ctx, db.database+asideSuffix)
	if interrupted {
		return errNotWhole
	}
	return err
}
