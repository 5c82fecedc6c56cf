package clickhouse

import "context"

// DropPartitions drops those of a table whose ids the query selects. Each shard runs it on its own rows.
func (db *DB) DropPartitions(ctx context.Context, table string, which Query) error {
	return db.OnShards(ctx, func(ctx context.Context, shard *DB) error {
		ids, err := SelectAll(ctx, shard, which, func(id *string) []any { return []any{id} })
		for i := 0; i < len(ids) && err == nil; i++ {
			err = shard.Exec(ctx, Query{SQL: `ALTER TABLE ` + table + ` DROP PARTITION ID ` + Literal(ids[i]) + ` SETTINGS max_partition_size_to_drop = 0`})
		}
		return err
	})
}
