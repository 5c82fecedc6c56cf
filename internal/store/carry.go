package store

import (
	"context"
	"math"
	"sync/atomic"
	"time"
)

// windowsAtOnce bounds the memory that ClickHouse needs for latencies: about 6 KB for each hourly service.
const windowsAtOnce = 150_000

// CarryOver fills a new base without leaving ClickHouse: with the rows of generation from, and over them
// every window as it is at t, under the base's own number. It returns how many entities the base has.
func (s *Store) CarryOver(ctx context.Context, from Generation, base uint64, t time.Time) (int, error) {
	var entities atomic.Uint64
	err := s.onShards(ctx, func(ctx context.Context, shard *Store) error {
		for _, table := range derivedTables {
			err := shard.exec(ctx, query{
				sql: `INSERT INTO ` + table + ` SELECT * REPLACE ({base:UInt64} AS base) FROM (
					SELECT * FROM ` + table + ` WHERE base = {from:UInt64} AND (generation, entity_hash) IN (
						SELECT max(generation), entity_hash FROM ` + table + ` WHERE base = {from:UInt64} AND generation <= {last:UInt64}
						GROUP BY entity_hash))`,
				args: args{"from": from.Base, "last": from.Number, "base": base},
			})
			if err != nil {
				return err
			}
		}
		var count uint64
		err := shard.scanOne(ctx, query{sql: `SELECT count() FROM derived_profiles WHERE base = {base:UInt64}`, args: args{"base": base}}, &count)
		if err != nil {
			return err
		}
		entities.Add(count)
		return shard.writeWindows(ctx, base, t, 1+count/(windowsAtOnce+1))
	})
	return int(entities.Load()), err
}

// writeWindows goes through the hashes in so many equal ranges.
func (s *Store) writeWindows(ctx context.Context, base uint64, t time.Time, ranges uint64) error {
	columns, width := columnNames(windowColumns), math.MaxUint64/ranges
	for i := range ranges {
		q := query{args: args{"base": base, "t": t, "first": i * width, "last": (i+1)*width - 1}, sql: `
			INSERT INTO derived_windows (base, generation, entity_hash, ` + columns + `)
			SELECT {base:UInt64}, {base:UInt64}, entity_hash, ` + columns + ` FROM windows_at(t = {t:DateTime64(3, 'UTC')})
			WHERE entity_hash BETWEEN {first:UInt64} AND {last:UInt64}`}
		if i == ranges-1 {
			q.args["last"] = uint64(math.MaxUint64)
		}
		if err := s.exec(ctx, q); err != nil {
			return err
		}
	}
	return nil
}
