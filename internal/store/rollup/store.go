// Package rollup keeps the weekly sums of probes, and reads the 30-day windows from them.
package rollup

import "assay/internal/store/clickhouse"

// Store runs this package's queries.
type Store struct{ db *clickhouse.DB }

// New has no side effect.
func New(db *clickhouse.DB) Store { return Store{db} }
