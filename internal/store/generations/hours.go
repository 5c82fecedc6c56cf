package generations

import (
	"context"
	"math"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// stagedBase holds the windows that are computed ahead of a clock hour. No generation is published in it.
const stagedBase = math.MaxInt64

// ServicesWithSlotsEnding lists, in the order of their facts on disk, at least the services with a slot that ends in (after, upTo].
// Nothing else about a window changes with the hour. Only hourly slots end at any other hour than midnight.
func (s Store) ServicesWithSlotsEnding(ctx context.Context, after, upTo time.Time) ([]fact.ID, error) {
	from := `SELECT entity_hash, entity FROM schedules_in_force WHERE check_interval = {hourly:String}`
	if fact.Daily.SlotStart(upTo).After(after) {
		from = `SELECT entity_hash, entity FROM schedules_in_force UNION ALL SELECT entity_hash, entity FROM probe_weeks`
	}
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT any(entity) FROM (` + from + `) GROUP BY entity_hash ORDER BY entity_hash`, Args: clickhouse.Args{"hourly": string(fact.Hourly)},
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
}

// StageWindows stores the entities' windows where no reader sees them, under a number of the caller's.
func (s Store) StageWindows(ctx context.Context, number uint64, entities []*entity.Entity) error {
	return s.WriteWindows(ctx, Generation{Number: number, Base: stagedBase}, entities)
}

// TakeStaged adds the windows that were staged under a number to a generation, but for those that it has already.
func (s Store) TakeStaged(ctx context.Context, number uint64, g Generation) error {
	return s.db.OnShards(ctx, func(ctx context.Context, shard *clickhouse.DB) error {
		return shard.Exec(ctx, clickhouse.Query{
			Args: clickhouse.Args{"staged": uint64(stagedBase), "under": number, "base": g.Base, "number": g.Number},
			SQL: `INSERT INTO derived_windows SELECT * REPLACE ({base:UInt64} AS base, {number:UInt64} AS generation) FROM (
				SELECT * FROM derived_windows WHERE base = {staged:UInt64} AND generation = {under:UInt64}
					AND entity_hash NOT IN (SELECT entity_hash FROM derived_windows WHERE base = {base:UInt64} AND generation = {number:UInt64}))`,
		})
	})
}

// DropStaged frees all staged windows.
func (s Store) DropStaged(ctx context.Context) error {
	return s.db.DropPartitions(ctx, windowsTable, clickhouse.Query{
		SQL: `SELECT DISTINCT _partition_id FROM derived_windows WHERE base = {staged:UInt64}`, Args: clickhouse.Args{"staged": uint64(stagedBase)},
	})
}
