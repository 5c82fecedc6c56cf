package generations

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"assay/internal/domain/entity"
	"assay/internal/store/clickhouse"
)

const profilesTable, windowsTable, scoresTable = "derived_profiles", "derived_windows", "derived_scores"

var derivedTables = []string{profilesTable, windowsTable, scoresTable}

// derivedBlockRows are sent at a time, fewer than of facts because the rows are longer.
const derivedBlockRows = 1024

// WriteEntities adds entities to a generation that is not yet published.
func (s Store) WriteEntities(ctx context.Context, g Generation, entities []*entity.Entity) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return writeDerived(ctx, s.db, profilesTable, g, entityRows(entities), profileColumns)
	})
	group.Go(func() error { return s.WriteWindows(ctx, g, entities) })
	group.Go(func() error {
		scored := slices.DeleteFunc(slices.Clone(entities), func(e *entity.Entity) bool { return e.Scorecard == nil })
		return writeDerived(ctx, s.db, scoresTable, g, entityRows(scored), scorecardColumns)
	})
	return group.Wait()
}

func entityRows(entities []*entity.Entity) clickhouse.Rows[entity.Entity] {
	return clickhouse.Rows[entity.Entity]{Count: len(entities), At: func(i int) *entity.Entity { return entities[i] }}
}

// writeDerived adds rows to one of a generation's tables.
func writeDerived[T any](ctx context.Context, db *clickhouse.DB, table string, g Generation, rows clickhouse.Rows[T], columns []clickhouse.Column[T]) error {
	return clickhouse.InsertRows(ctx, db, table, rows, derivedBlockRows, append([]clickhouse.Column[T]{
		clickhouse.Col("base", func(*T) uint64 { return g.Base }),
		clickhouse.Col("generation", func(*T) uint64 { return g.Number }),
	}, columns...))
}
