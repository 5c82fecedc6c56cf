package clickhouse

import (
	"context"
	"sync"
)

// ForComputation returns a DB for one computation of many queries, which ends with ctx. It reads only once
// which entities have a correction, so it may miss a correction that is stored later.
func (db *DB) ForComputation(ctx context.Context) *DB {
	if db.corrected != nil {
		return db
	}
	scoped := *db
	scoped.corrected = sync.OnceValues(func() (Scope, error) {
		return SelectAll(ctx, db, Query{SQL: `SELECT DISTINCT entity_hash FROM correction_facts ORDER BY entity_hash`},
			func(hash *uint64) []any { return []any{hash} })
	})
	return &scoped
}

// CorrectedEntities lists, sorted, the entities with a correction. Only a DB from ForComputation knows them.
func (db *DB) CorrectedEntities() (entities Scope, known bool, err error) {
	if db.corrected == nil {
		return nil, false, nil
	}
	entities, err = db.corrected()
	return entities, true, err
}
