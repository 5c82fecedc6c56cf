package store

import (
	"context"
	"time"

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

	uncompared string // a column that Differing leaves out
}

// Ignoring is the table with one column that makes no fact differ from another.
func (t Table[T]) Ignoring(column string) Table[T] {
	t.uncompared = column
	return t
}

func (t Table[T]) keyColumns() []column[T] {
	return append([]column[T]{
		col("entity", func(row *T) string { return string(t.entity(row)) }),
		col("at", func(row *T) time.Time { return fact.Moment(t.at(row)) }),
	}, t.keys...)
}

func (t Table[T]) columns() []column[T] { return append(t.keyColumns(), t.values...) }

func (t Table[T]) keyParts(row *T) []string {
	return mapped(t.keys, func(c column[T]) string { return c.cell(row).(string) })
}

// Insert returns once the rows are on disk. The first fact under a key stands, so it is safe to repeat.
func (t Table[T]) Insert(ctx context.Context, s *Store, rows []T) error {
	return t.insert(ctx, s, t.arrange(RowsOf(rows)))
}

func (t Table[T]) insert(ctx context.Context, s *Store, batch arranged[T]) error {
	return insertRows(ctx, s, t.table, batch.inOrder(), blockRows, t.columns())
}
