// Package store is Assay's only way to ClickHouse. All SQL is in its folders, one for each topic, or in the migrations.
package store

import (
	"context"

	"assay/internal/store/accounts"
	"assay/internal/store/analytics"
	"assay/internal/store/catalog"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/store/generations"
	"assay/internal/store/journal"
	"assay/internal/store/rollup"
)

// Store is every topic on one database. Code that needs only one topic takes that, or an interface of its own.
type Store struct {
	DB          *clickhouse.DB
	Facts       facts.Store
	Rollup      rollup.Store
	Generations generations.Store
	Analytics   analytics.Store
	Catalog     catalog.Store
	Journal     journal.Store
	Accounts    accounts.Store
}

// Open connects to the database that the DSN names, creating and migrating it as needed.
func Open(ctx context.Context, dsn string) (*Store, error) {
	db, err := clickhouse.Open(ctx, dsn)
	if err != nil {
		return nil, err
	}
	return on(db), nil
}

func on(db *clickhouse.DB) *Store {
	return &Store{
		DB: db, Facts: facts.New(db), Rollup: rollup.New(db), Generations: generations.New(db), Analytics: analytics.New(db),
		Catalog: catalog.New(db), Journal: journal.New(db), Accounts: accounts.New(db),
	}
}

// ForComputation gives a Store for one computation of many queries. See clickhouse.DB.ForComputation.
func (s *Store) ForComputation(ctx context.Context) *Store { return on(s.DB.ForComputation(ctx)) }

// Close ends every connection.
func (s *Store) Close() error { return s.DB.Close() }
