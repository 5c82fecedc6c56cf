package store

import (
	"context"
	"math"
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
	empty, err := selectAll(ctx, s, query{sql: `SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree' AND total_rows = 0`},
		func(name *string) []any { return []any{name} })
	return s.surveyedAs(ctx, empty, 0, math.MaxUint64), err
}

// surveyedFor is Surveyed for the corrections of one scope, which must not be empty.
func (s *Store) surveyedFor(ctx context.Context, entities scope) *Store {
	if s.survey != nil {
		return s
	}
	return s.surveyedAs(ctx, nil, slices.Min(entities), slices.Max(entities))
}

func (s *Store) surveyedAs(ctx context.Context, empty []string, lowHash, highHash uint64) *Store {
	surveyed := *s
	surveyed.survey = &survey{empty: empty, corrected: sync.OnceValues(func() (scope, error) {
		return selectAll(ctx, &surveyed, query{
			sql:  `SELECT DISTINCT entity_hash FROM correction_facts WHERE entity_hash BETWEEN {low:UInt64} AND {high:UInt64} ORDER BY entity_hash`,
			args: args{"low": lowHash, "high": highHash}, needs: "correction_facts",
		}, func(hash *uint64) []any { return []any{hash} })
	})}
	return &surveyed
}

// lacks is true if the table is known to be empty.
func (s *Store) lacks(table string) bool {
	return s.survey != nil && slices.Contains(s.survey.empty, table)
}
