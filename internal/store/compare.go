package store

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/fact"
)

// InsertComparing is Insert, and counts the rows that lost to a different fact under their key.
func (t Table[T]) InsertComparing(ctx context.Context, s *Store, rows []T) (differing int, err error) {
	contested, err := t.contested(ctx, s, rows)
	if err == nil {
		err = t.Insert(ctx, s, rows)
	}
	if err != nil || len(contested) == 0 {
		return 0, err
	}
	return t.Differing(ctx, s, contested)
}

// contested picks the rows whose key may be taken, by a stored fact or an earlier row. Of new facts that is next to none.
func (t Table[T]) contested(ctx context.Context, s *Store, rows []T) ([]T, error) {
	type span struct{ first, last time.Time }
	q := t.around(rows)
	q.sql = `SELECT entity_hash, min(at), max(at) FROM ` + t.table + ` WHERE ` + aroundRows + ` GROUP BY entity_hash`
	stored := map[uint64]span{}
	err := patiently(ctx, func() error {
		return s.each(ctx, q, func(result driver.Rows) error {
			var hash uint64
			var taken span
			err := result.Scan(&hash, &taken.first, &taken.last)
			stored[hash] = taken
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	var contested []T
	seen := make(map[uint64]struct{}, len(rows))
	for i, key := range t.keyHashes(rows) {
		_, suspect := seen[key]
		if seen[key] = struct{}{}; !suspect && len(stored) > 0 {
			taken, at := stored[hashOf(t.entity(&rows[i]))], fact.Moment(t.at(&rows[i]))
			suspect = !at.Before(taken.first) && !at.After(taken.last)
		}
		if suspect {
			contested = append(contested, rows[i])
		}
	}
	return contested, nil
}

func (t Table[T]) keyHashes(rows []T) []uint64 {
	const mix = 0x9e3779b97f4a7c15
	seed, hashes := maphash.MakeSeed(), make([]uint64, len(rows))
	for i := range rows {
		hashes[i] = maphash.String(seed, string(t.entity(&rows[i]))) + uint64(t.at(&rows[i]).UnixMilli())
	}
	for _, key := range t.keys {
		for i, text := range key.cells(rows, nil).([]string) {
			hashes[i] = hashes[i]*mix + maphash.String(seed, text)
		}
	}
	return hashes
}

// Differing counts the rows that are not the fact in force under their key.
func (t Table[T]) Differing(ctx context.Context, s *Store, rows []T) (int, error) {
	q, err := t.absentFrom(t.view, "count()", rows, t.columns())
	if err != nil {
		return 0, err
	}
	var count uint64
	err = s.scanOne(ctx, q, &count)
	return int(count), err
}

const aroundRows = `entity_hash IN scope AND at BETWEEN {first:DateTime64(3, 'UTC')} AND {last:DateTime64(3, 'UTC')}`

// around is a query without its SQL, in which aroundRows selects the facts of the rows' entities and span of time.
func (t Table[T]) around(rows []T) query {
	entities := map[fact.ID]struct{}{}
	var first, last time.Time
	for i := range rows {
		entities[t.entity(&rows[i])] = struct{}{}
		at := t.at(&rows[i])
		if i == 0 || at.Before(first) {
			first = at
		}
		if at.After(last) {
			last = at
		}
	}
	return query{args: args{"first": fact.Moment(first), "last": fact.Moment(last)}, scope: within(slices.Collect(maps.Keys(entities)))}
}

// absentFrom selects from those of the rows that have no equal, in the given columns, in a table.
func (t Table[T]) absentFrom(table, selected string, rows []T, columns []column[T]) (query, error) {
	batch, err := sendable("batch", rows, columns)
	q := t.around(rows)
	q.tables, q.sql = []*ext.Table{batch}, fmt.Sprintf(`
		SELECT %[1]s FROM batch WHERE (%[2]s) NOT IN (SELECT %[2]s FROM %[3]s WHERE %[4]s)
		SETTINGS transform_null_in = 1`, selected, columnNames(columns), table, aroundRows)
	return q, err
}
