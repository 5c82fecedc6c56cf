package clickhouse

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
	chcolumn "github.com/ClickHouse/clickhouse-go/v2/lib/column"
)

// Column says how one column is got from a Go value. Rows are sent column by column,
// which spares the driver's reflection on every cell.
type Column[T any] struct {
	Name    string
	sqlType string
	Cell    func(*T) any
	NewCell func() any // a pointer to scan a value into
	// cells gives the column's slice of values. spare is nil, or an earlier result to overwrite.
	cells func(rows []T, spare any) any
	// bind gives the destination to scan into, and what to do after each scan, if anything. It is nil for a column that is only written.
	bind func(row *T) (dest any, afterScan func())
}

// Col declares a column that is only written. V is a plain type that the driver knows, not a named one.
func Col[T, V any](name string, get func(*T) V) Column[T] {
	return Column[T]{
		Name:    name,
		sqlType: sqlType(reflect.TypeFor[V]()),
		Cell:    func(row *T) any { return get(row) },
		NewCell: func() any { return new(V) },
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

// ColumnNames lists the columns for a SELECT or an INSERT.
func ColumnNames[T any](columns []Column[T]) string {
	return strings.Join(Mapped(columns, func(c Column[T]) string { return c.Name }), ", ")
}

// Sendable makes rows a table that travels with a query.
func Sendable[T any](name string, rows []T, columns []Column[T]) (*ext.Table, error) {
	table, err := ext.NewTable(name, Mapped(columns, func(c Column[T]) func(*ext.Table) error {
		return ext.Column(c.Name, chcolumn.Type(c.sqlType))
	})...)
	if err != nil {
		return nil, err
	}
	for i, c := range columns {
		if _, err := table.Block().Columns[i].Append(c.cells(rows, nil)); err != nil {
			return nil, fmt.Errorf("column %s: %w", c.Name, err)
		}
	}
	return table, nil
}
