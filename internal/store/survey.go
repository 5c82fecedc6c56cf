package store

import (
	"context"
	"slices"
	"sync"
)

// survey is what a Store has looked up once and for good.
type survey struct {
	empty     []string              // tables
	corrected func() (scope, error) // the entities with a correction, sorted
}

// Surveyed gives a Store for one computation of many queries, which ends with ctx. It knows which tables are empty
// and which entities have a correction, and so spares each query looking for itself. Later facts may escape it.
func (s *Store) Surveyed(ctx context.Context) (*Store, error) {
	if s.survey != nil {
		return s, nil
	}
	surveyed := *s
	surveyed.survey = &survey{corrected: sync.OnceValues(func() (scope, error) {
		return selectAll(ctx, &surveyed, query{sql: `SELECT DISTINCT entity_hash FROM correction_facts ORDER BY entity_hash`, needs: "correction_facts"},
			func(hash *uint64) []any { return []any{hash} })
	})}
	if s.cluster != nil { // whose Distributed tables do not know their rows
		return &surveyed, nil
	}
	q := query{sql: `SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree' AND total_rows = 0`}
	return &surveyed, s.each(ctx, q, collect(&surveyed.survey.empty, func(name *string) []any { return []any{name} }))
}

// lacks is true if the table is known to be empty.
func (s *Store) lacks(table string) bool {
	return s.survey != nil && slices.Contains(s.survey.empty, table)
}
