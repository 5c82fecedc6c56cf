// Package catalog stores what discovery has found and not yet made facts of: candidates and the rows of leaderboards.
package catalog

import "assay/internal/store/clickhouse"

// Store runs this package's queries.
type Store struct{ db *clickhouse.DB }

// New has no side effect.
func New(db *clickhouse.DB) Store { return Store{db} }
