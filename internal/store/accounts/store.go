// Package accounts stores what callers bring: keys, usage, feedback and opt-outs.
package accounts

import "assay/internal/store/clickhouse"

// Store runs this package's queries.
type Store struct{ db *clickhouse.DB }

// New has no side effect.
func New(db *clickhouse.DB) Store { return Store{db} }
