package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"assay/internal/fact"
)

// Table is a fact table that holds values of T. Its key is the entity, the time and any key columns.
type Table[T any] struct {
	fact   string // what a correction calls one of its rows
	table  string
	view   string // the table with corrections applied
	entity func(*T) fact.ID
	at     func(*T) time.Time
	keys   []column[T] // of strings
	values []column[T]
}

func (t Table[T]) keyColumns() []column[T] {
	return append([]column[T]{
		col("entity", func(row *T) string { return string(t.entity(row)) }),
		col("at", func(row *T) time.Time { return fact.Moment(t.at(row)) }),
	}, t.keys...)
}

func (t Table[T]) columns() []column[T] { return append(t.keyColumns(), t.values...) }

// Insert returns once the rows are on disk. The first fact under a key stands, so it is safe to repeat.
func (t Table[T]) Insert(ctx context.Context, s *Store, rows []T) error {
	// Rows of one insert share their stored_at, and of those ClickHouse keeps the last.
	reversed := slices.Clone(rows)
	slices.Reverse(reversed)
	return insert(ctx, s, t.table, reversed, t.columns())
}

// Differing counts the rows, just inserted, that lost to a different fact under their key.
func (t Table[T]) Differing(ctx context.Context, s *Store, rows []T) (int, error) {
	q, err := t.absentFrom(t.view, "count()", rows, t.columns())
	if err != nil {
		return 0, err
	}
	var count uint64
	err = s.scanOne(ctx, q, &count)
	return int(count), err
}

// absentFrom selects from those of the rows that have no equal, in the given columns, in a table.
func (t Table[T]) absentFrom(table, selected string, rows []T, columns []column[T]) (query, error) {
	batch, err := sendable("batch", rows, columns)
	if err != nil {
		return query{}, err
	}
	entities := map[fact.ID]struct{}{}
	var first, last time.Time
	for i := range rows {
		entities[t.entity(&rows[i])] = struct{}{}
		at := fact.Moment(t.at(&rows[i]))
		if i == 0 || at.Before(first) {
			first = at
		}
		if at.After(last) {
			last = at
		}
	}
	return query{
		sql: fmt.Sprintf(`
			SELECT %[1]s FROM batch WHERE (%[2]s) NOT IN (
				SELECT %[2]s FROM %[3]s
				WHERE entity_hash IN scope AND at BETWEEN {first:DateTime64(3, 'UTC')} AND {last:DateTime64(3, 'UTC')})
			SETTINGS transform_null_in = 1`, selected, columnNames(columns), table),
		args:   args{"first": first, "last": last},
		scope:  within(slices.Collect(maps.Keys(entities))),
		tables: []*ext.Table{batch},
	}, nil
}
