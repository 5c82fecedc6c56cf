// Package analytics sums up facts over spans of time, for series, reports and exports.
package analytics

import "assay/internal/store/clickhouse"

// Store runs this package's queries.
type Store struct{ db *clickhouse.DB }

// New has no side effect.
func New(db *clickhouse.DB) Store { return Store{db} }
