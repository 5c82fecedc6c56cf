package clickhouse

import (
	"context"
	"slices"
	"sync"
)

// survey is what a Store has looked up once and for good.
type survey struct {
	empty     []string              // tables
	corrected func() (Scope, error) // the entities with a correction, sorted
}

// Surveyed gives a Store for one computation of many queries, which ends with ctx. It knows which tables are empty
// and which entities have a correction, and so spares each query looking for itself. Later facts may escape it.
func (db *DB) Surveyed(ctx context.Context) (*DB, error) {
	if db.survey != nil {
		return db, nil
	}
	surveyed := *db
	surveyed.survey = &survey{corrected: sync.OnceValues(func() (Scope, error) {
		return SelectAll(ctx, &surveyed, Query{SQL: `SELECT DISTINCT entity_hash FROM correction_facts ORDER BY entity_hash`, Needs: "correction_facts"},
			func(hash *uint64) []any { return []any{hash} })
	})}
	if db.cluster != nil { // whose Distributed tables do not know their rows
		return &surveyed, nil
	}
	q := Query{SQL: `SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree' AND total_rows = 0`}
	return &surveyed, db.Each(ctx, q, Collect(&surveyed.survey.empty, func(name *string) []any { return []any{name} }))
}

// Lacks is true if the table is known to be empty.
func (db *DB) Lacks(table string) bool {
	return db.survey != nil && slices.Contains(db.survey.empty, table)
}

// CorrectedEntities lists, sorted, the entities with a correction. Only a Surveyed store knows them.
func (db *DB) CorrectedEntities() (entities Scope, known bool, err error) {
	if db.survey == nil {
		return nil, false, nil
	}
	entities, err = db.survey.corrected()
	return entities, true, err
}
