package store

import (
	"context"
)

// CarryOver fills a new base with the profiles and scores of generation from, without their leaving ClickHouse.
// The windows are left for the caller, since their slots end on the hour.
func (s *Store) CarryOver(ctx context.Context, from Generation, base uint64) error {
	tables := []string{profilesTable, scoresTable}
	return s.onShards(ctx, func(ctx context.Context, shard *Store) error {
		return together(ctx, len(tables), func(ctx context.Context, i int) error { return shard.copyNewest(ctx, tables[i], from, base) })
	})
}

func (s *Store) copyNewest(ctx context.Context, table string, from Generation, base uint64) error {
	return s.exec(ctx, query{args: args{"from": from.Base, "last": from.Number, "base": base}, sql: `
		INSERT INTO ` + table + ` SELECT * REPLACE ({base:UInt64} AS base) FROM (
			SELECT * FROM ` + table + ` WHERE base = {from:UInt64} AND (generation, entity_hash) IN (
				SELECT max(generation), entity_hash FROM ` + table + ` WHERE base = {from:UInt64} AND generation <= {last:UInt64} GROUP BY entity_hash)
			LIMIT 1 BY entity_hash)`})
}
