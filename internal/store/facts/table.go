package facts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Table is a fact table that holds values of T. Its key is the entity, the time and any key columns.
type Table[T any] struct {
	FactType string // what a correction calls one of its rows
	RawTable string // every row as it was inserted, repeats too
	InForce  string // SQL to select from, without repeats and with corrections applied
	entity   func(*T) fact.ID
	at       func(*T) time.Time
	keys     []clickhouse.Column[T] // of strings
	values   []clickhouse.Column[T]
	// storeParts stores what the rows refer to in another table, before they are stored themselves. It is nil for most tables.
	storeParts func(context.Context, *clickhouse.DB, clickhouse.Rows[T]) error

	// keptOriginals is set if old rows can be removed. It is the table that then has those with a correction.
	keptOriginals string

	uncompared string // a column that Differing leaves out
}

// Ignoring is the table with one column that makes no fact differ from another.
func (t Table[T]) Ignoring(column string) Table[T] {
	t.uncompared = column
	return t
}

func (t Table[T]) keyColumns() []clickhouse.Column[T] {
	return append([]clickhouse.Column[T]{
		clickhouse.Col("entity", func(row *T) string { return string(t.entity(row)) }),
		clickhouse.Col("at", func(row *T) time.Time { return fact.Moment(t.at(row)) }),
	}, t.keys...)
}

// Columns lists the key's columns and then the others.
func (t Table[T]) Columns() []clickhouse.Column[T] { return append(t.keyColumns(), t.values...) }

func (t Table[T]) keyParts(row *T) []string {
	return clickhouse.Mapped(t.keys, func(c clickhouse.Column[T]) string { return c.Cell(row).(string) })
}

// Insert returns once the rows are on disk. The first fact under a key stands, so it is safe to repeat.
func (t Table[T]) Insert(ctx context.Context, db *clickhouse.DB, rows []T) error {
	return t.insert(ctx, db, t.arrange(clickhouse.RowsOf(rows)))
}

func (t Table[T]) insert(ctx context.Context, db *clickhouse.DB, batch arranged[T]) error {
	if err := t.checkHorizon(ctx, db, batch); err != nil {
		return err
	}
	if t.storeParts != nil {
		if err := t.storeParts(ctx, db, batch.rows); err != nil {
			return err
		}
	}
	return clickhouse.InsertRows(ctx, db, t.RawTable, batch.inOrder(), clickhouse.BlockRows, t.Columns())
}

// Undated is all of a fact but its time, as text.
func (t Table[T]) Undated(row *T) string {
	values := clickhouse.Mapped(t.values, func(c clickhouse.Column[T]) any { return c.Cell(row) })
	return clickhouse.JSONText([]any{t.entity(row), t.keyParts(row), values})
}
