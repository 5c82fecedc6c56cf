package store

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"assay/internal/entity"
)

// recountedAtOnce bounds the memory that ClickHouse needs to count slots.
const recountedAtOnce = 500_000

// CarryOver fills a new base without leaving ClickHouse. It has the rows of generation from, and over them,
// under the base's own number, the windows whose slots or staleness differ at t. It returns how many entities there are.
func (s *Store) CarryOver(ctx context.Context, from Generation, base uint64, t time.Time) (int, error) {
	var entities atomic.Uint64
	err := s.onShards(ctx, func(ctx context.Context, shard *Store) error {
		return together(ctx, len(derivedTables), func(ctx context.Context, i int) error {
			count, err := shard.copyNewest(ctx, derivedTables[i], from, base)
			switch {
			case err == nil && derivedTables[i] == windowsTable:
				return shard.recountSlots(ctx, base, t, 1+count/recountedAtOnce)
			case derivedTables[i] == profilesTable:
				entities.Add(count)
			}
			return err
		})
	})
	return int(entities.Load()), err
}

func (s *Store) copyNewest(ctx context.Context, table string, from Generation, base uint64) (count uint64, err error) {
	q := query{args: args{"from": from.Base, "last": from.Number, "base": base}, sql: `
		INSERT INTO ` + table + ` SELECT * REPLACE ({base:UInt64} AS base) FROM (
			SELECT * FROM ` + table + ` WHERE base = {from:UInt64} AND (generation, entity_hash) IN (
				SELECT max(generation), entity_hash FROM ` + table + ` WHERE base = {from:UInt64} AND generation <= {last:UInt64} GROUP BY entity_hash))`}
	if err := s.exec(ctx, q); err != nil {
		return 0, err
	}
	q.sql = `SELECT count() FROM ` + table + ` WHERE base = {base:UInt64}`
	err = s.scanOne(ctx, q, &count)
	return count, err
}

// recountSlots goes through the hashes in so many equal ranges.
func (s *Store) recountSlots(ctx context.Context, base uint64, t time.Time, ranges uint64) error {
	const inRange = `entity_hash BETWEEN {first:UInt64} AND {last:UInt64}`
	kept := columnNames(slices.DeleteFunc(slices.Clone(windowColumns), func(c column[entity.Window]) bool {
		return c.name == "health" || c.name == "expected" || c.name == "missed"
	}))
	q := query{args: args{"base": base, "t": t, "since": t, "rolled": true}, sql: `
		INSERT INTO derived_windows (base, generation, entity_hash, health, expected, missed, ` + kept + `)
		SELECT base, base, entity_hash, if(ifNull(last_checked_at < fresh_from, false) AS stale, 'STALE', health), now_expected, now_missed, ` + kept + `
		FROM (SELECT * FROM derived_windows WHERE base = {base:UInt64} AND ` + inRange + `) AS carried
		JOIN (
			SELECT entity_hash, fresh_from, expected AS now_expected, missed AS now_missed FROM ` + windowsAt + ` WHERE ` + inRange + `
		) AS slots USING (entity_hash)
		WHERE stale AND health != 'STALE' OR expected != now_expected OR missed != now_missed`}
	for i, width := uint64(0), math.MaxUint64/ranges; i < ranges; i++ {
		if q.args["first"], q.args["last"] = i*width, (i+1)*width-1; i == ranges-1 {
			q.args["last"] = uint64(math.MaxUint64)
		}
		if err := s.exec(ctx, q); err != nil {
			return err
		}
	}
	return nil
}
