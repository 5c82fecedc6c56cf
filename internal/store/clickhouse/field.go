package clickhouse

import (
	"context"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// Field declares a column that is written from a field of the row, and scanned back into it.
// A field of a named string type is given as (*string)(&row.Field).
func Field[T, V any](name string, field func(*T) *V) Column[T] {
	column := Col(name, func(row *T) V { return *field(row) })
	column.bind = func(row *T) (any, func()) { return field(row), nil }
	return column
}

// Converted is Field for a column whose type is not the field's.
func Converted[T, V any](name string, get func(*T) V, set func(*T, V)) Column[T] {
	column := Col(name, get)
	column.bind = func(row *T) (any, func()) {
		scanned := new(V)
		return scanned, func() { set(row, *scanned) }
	}
	return column
}

// SharedField is Field for a text with few distinct values. The rows that are read share one copy of each.
func SharedField[T any, V ~string](name string, field func(*T) *V) Column[T] {
	return Converted(name,
		func(row *T) string { return string(*field(row)) },
		func(row *T, text string) { *field(row) = Shared(V(text)) })
}

// TextsField is Field for a list of a named string type. An empty list is read as nil.
func TextsField[T any, V ~string](name string, field func(*T) *[]V) Column[T] {
	return Converted(name,
		func(row *T) []string { return Texts(*field(row)) },
		func(row *T, texts []string) { *field(row) = Named[V](texts) })
}

// JSONField is Field for a derived value that is stored as JSON.
func JSONField[T, V any](name string, field func(*T) *V) Column[T] {
	column := Col(name, func(row *T) string { return QuickJSONText(field(row)) })
	column.bind = func(row *T) (any, func()) { return JSONInto(field(row)), nil }
	return column
}

// Scanner reads the rows of a query that selects ColumnNames(columns), none of which may be a Col.
// The row that visit gets is overwritten by the next.
func Scanner[T any](columns []Column[T], visit func(*T)) func(driver.Rows) error {
	var (
		row        T
		dests      []any
		afterScans []func()
	)
	for _, column := range columns {
		dest, afterScan := column.bind(&row)
		dests = append(dests, dest)
		if afterScan != nil {
			afterScans = append(afterScans, afterScan)
		}
	}
	return func(rows driver.Rows) error {
		row = *new(T)
		if err := rows.Scan(dests...); err != nil {
			return err
		}
		for _, afterScan := range afterScans {
			afterScan()
		}
		visit(&row)
		return nil
	}
}

// SelectColumns reads the whole result of a query that selects ColumnNames(columns).
func SelectColumns[T any](ctx context.Context, db *DB, q Query, columns []Column[T]) ([]T, error) {
	var all []T
	err := db.Each(ctx, q, Scanner(columns, func(row *T) { all = append(all, *row) }))
	return all, err
}
