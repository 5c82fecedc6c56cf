package store

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
	chcolumn "github.com/ClickHouse/clickhouse-go/v2/lib/column"
)

// column says how one column is got from a Go value. Rows are sent column by column,
// which spares the driver's reflection on every cell.
type column[T any] struct {
	name    string
	sqlType string
	cell    func(*T) any
	newCell func() any // a pointer to scan a value into
	// cells gives the column's slice of values. spare is nil, or an earlier result to overwrite.
	cells func(rows []T, spare any) any
}

// col declares a column. V is a plain type that the driver knows, not a named one.
func col[T, V any](name string, get func(*T) V) column[T] {
	return column[T]{
		name:    name,
		sqlType: sqlType(reflect.TypeFor[V]()),
		cell:    func(row *T) any { return get(row) },
		newCell: func() any { return new(V) },
		cells: func(rows []T, spare any) any {
			values, _ := spare.([]V)
			values = slices.Grow(values[:0], len(rows))[:len(rows)]
			for i := range rows {
				values[i] = get(&rows[i])
			}
			return values
		},
	}
}

func sqlType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return "Nullable(" + sqlType(t.Elem()) + ")"
	case reflect.Slice:
		return "Array(" + sqlType(t.Elem()) + ")"
	case reflect.Struct:
		return "DateTime64(3, 'UTC')"
	default:
		return strings.NewReplacer("uint", "UInt", "int", "Int", "float", "Float", "bool", "Bool", "string", "String").Replace(t.Kind().String())
	}
}

func columnNames[T any](columns []column[T]) string {
	return strings.Join(mapped(columns, func(c column[T]) string { return c.name }), ", ")
}

// sendable makes rows a table that travels with a query.
func sendable[T any](name string, rows []T, columns []column[T]) (*ext.Table, error) {
	table, err := ext.NewTable(name, mapped(columns, func(c column[T]) func(*ext.Table) error {
		return ext.Column(c.name, chcolumn.Type(c.sqlType))
	})...)
	if err != nil {
		return nil, err
	}
	for i, c := range columns {
		if _, err := table.Block().Columns[i].Append(c.cells(rows, nil)); err != nil {
			return nil, fmt.Errorf("column %s: %w", c.name, err)
		}
	}
	return table, nil
}
