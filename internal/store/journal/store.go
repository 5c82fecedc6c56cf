// Package journal stores what Assay itself has published or done: the change feed, reports, rebalances and runs of sources.
package journal

import "assay/internal/store/clickhouse"

// Store runs this package's queries.
type Store struct{ db *clickhouse.DB }

// New has no side effect.
func New(db *clickhouse.DB) Store { return Store{db} }
