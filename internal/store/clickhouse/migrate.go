package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/cenkalti/backoff/v5"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/database"

	"assay/migrations"
)

const codeQueryIDInUse = 216

// whileMigrating runs work while no other process migrates this database.
func (db *DB) whileMigrating(ctx context.Context, work func() error) error {
	lock, err := db.lockMigrations(ctx)
	if err != nil {
		return fmt.Errorf("waiting for another process to migrate the database: %w", err)
	}
	defer func() { _ = lock.Close() }()
	return work()
}

func migrate(ctx context.Context, options clickhouse.Options, replicated bool) error {
	provider, err := newMigrator(options, replicated)
	if err != nil {
		return err
	}
	defer func() { _ = provider.Close() }()
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("reading the schema version: %w", err)
	}
	if stored > known {
		return newerDataError(stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	return nil
}

func newerDataError(stored, known int64) error {
	return fmt.Errorf("the data was written by a newer Assay (schema %d, and this one knows %d): upgrade Assay", stored, known)
}

func newMigrator(options clickhouse.Options, replicated bool) (*goose.Provider, error) {
	versions, err := database.NewStore(database.DialectClickHouse, goose.DefaultTablename)
	if err != nil {
		return nil, err
	}
	var files fs.FS = migrations.Files
	if replicated {
		versions = replicatedVersions{versions}
		if files, err = replicatedMigrations(files); err != nil {
			return nil, err
		}
	}
	// database/sql keeps a pool of its own.
	options.MaxOpenConns = 0
	options.MaxIdleConns = 0
	options.ConnMaxLifetime = 0
	return goose.NewProvider(goose.DialectCustom, clickhouse.OpenDB(&options), files, goose.WithStore(versions))
}

// lockMigrations holds an insert open under a fixed query id. ClickHouse refuses a second query
// with that id, and ends the first when its client dies, which is all that a lock needs.
func (db *DB) lockMigrations(ctx context.Context) (driver.Batch, error) {
	err := db.conn.Exec(ctx, `CREATE TABLE IF NOT EXISTS migration_lock (unused UInt8 COMMENT 'Never written')
		ENGINE = Null COMMENT 'An open insert into this table keeps other processes from migrating'`)
	if err != nil {
		return nil, err
	}
	locked := clickhouse.Context(ctx, clickhouse.WithQueryID("assay-migrate-"+db.database))
	return backoff.Retry(ctx, func() (driver.Batch, error) {
		lock, err := db.conn.PrepareBatch(locked, `INSERT INTO migration_lock`)
		if refusal, ok := errors.AsType[*clickhouse.Exception](err); err != nil && (!ok || refusal.Code != codeQueryIDInUse) {
			return nil, backoff.Permanent(err)
		}
		return lock, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)))
}
