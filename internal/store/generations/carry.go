package generations

import (
	"assay/internal/store/clickhouse"
	"context"
)

// CarryOver fills a new base with the profiles and scores of generation from, without their leaving ClickHouse.
// The windows are left for the caller, since their slots end on the hour.
func (s Store) CarryOver(ctx context.Context, from Generation, base uint64) error {
	tables := []string{profilesTable, scoresTable}
	return s.db.OnShards(ctx, func(ctx context.Context, shard *clickhouse.DB) error {
		return clickhouse.Together(ctx, len(tables), func(ctx context.Context, i int) error { return New(shard).copyNewest(ctx, tables[i], from, base) })
	})
}

func (s Store) copyNewest(ctx context.Context, table string, from Generation, base uint64) error {
	return s.db.Exec(ctx, clickhouse.Query{Args: clickhouse.Args{"from": from.Base, "last": from.Number, "base": base}, SQL: `
		INSERT INTO ` + table + ` SELECT * REPLACE ({base:UInt64} AS base) FROM (
			SELECT * FROM ` + table + ` WHERE base = {from:UInt64} AND (generation, entity_hash) IN (
				SELECT max(generation), entity_hash FROM ` + table + ` WHERE base = {from:UInt64} AND generation <= {last:UInt64} GROUP BY entity_hash)
			LIMIT 1 BY entity_hash)`})
}
