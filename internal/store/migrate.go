package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/cenkalti/backoff/v5"
	"github.com/pressly/goose/v3"

	"assay/migrations"
)

const codeQueryIDInUse = 216

func (s *Store) migrate(ctx context.Context, options *clickhouse.Options) error {
	lock, err := s.lockMigrations(ctx)
	if err != nil {
		return fmt.Errorf("waiting for another process to migrate the database: %w", err)
	}
	defer func() { _ = lock.Close() }()

	provider, err := goose.NewProvider(goose.DialectClickHouse, clickhouse.OpenDB(withoutPool(*options)), migrations.Files)
	if err != nil {
		return err
	}
	defer func() { _ = provider.Close() }()
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("reading the schema version: %w", err)
	}
	if stored > known {
		return fmt.Errorf("the data was written by a newer Assay (schema %d, and this one knows %d): upgrade Assay", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	return nil
}

// withoutPool clears the options that database/sql keeps for itself.
func withoutPool(options clickhouse.Options) *clickhouse.Options {
	options.MaxOpenConns, options.MaxIdleConns, options.ConnMaxLifetime = 0, 0, 0
	return &options
}

// lockMigrations holds an insert open under a fixed query id. ClickHouse refuses a second query
// with that id, and ends the first when its client dies, which is all that a lock needs.
func (s *Store) lockMigrations(ctx context.Context) (driver.Batch, error) {
	err := s.conn.Exec(ctx, `CREATE TABLE IF NOT EXISTS migration_lock (unused UInt8 COMMENT 'Never written')
		ENGINE = Null COMMENT 'An open insert into this table keeps other processes from migrating'`)
	if err != nil {
		return nil, err
	}
	locked := clickhouse.Context(ctx, clickhouse.WithQueryID("assay-migrate-"+s.database))
	return backoff.Retry(ctx, func() (driver.Batch, error) {
		lock, err := s.conn.PrepareBatch(locked, `INSERT INTO migration_lock`)
		if refusal, ok := errors.AsType[*clickhouse.Exception](err); err != nil && (!ok || refusal.Code != codeQueryIDInUse) {
			return nil, backoff.Permanent(err)
		}
		return lock, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)))
}
