package generations

import (
	"context"

	"assay/internal/store/clickhouse"
)

// CarryOver copies into a new base each entity's newest rows, of those that generation from has written since the one numbered after.
// They do not leave their shards, and keep their generations, so a reader that has them need not read them again.
func (s Store) CarryOver(ctx context.Context, from Generation, after, base uint64) error {
	return s.db.OnShards(ctx, func(ctx context.Context, shard *clickhouse.DB) error {
		for _, table := range derivedTables {
			q := (&loader{g: from, after: after}).query(`
				INSERT INTO ` + table + ` SELECT * REPLACE ({into:UInt64} AS base) FROM (
					SELECT * FROM ` + table + written + ` AND (generation, entity_hash) IN (
						SELECT max(generation), entity_hash FROM ` + table + written + ` GROUP BY entity_hash)
					LIMIT 1 BY entity_hash)
				SETTINGS max_threads = 1, min_insert_block_size_rows = 100000`)
			q.Args["into"] = base
			if err := shard.Exec(ctx, q); err != nil {
				return err
			}
		}
		return nil
	})
}
