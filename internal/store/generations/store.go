// Package generations stores the derived figures by generation, and finds what a refresh has to compute.
package generations

import "assay/internal/store/clickhouse"

// Store runs this package's queries.
type Store struct{ db *clickhouse.DB }

// New has no side effect.
func New(db *clickhouse.DB) Store { return Store{db} }
