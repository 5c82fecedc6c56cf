package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"reflect"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	chcolumn "github.com/ClickHouse/clickhouse-go/v2/lib/column"
	"github.com/cenkalti/backoff/v5"
)

// column says how one column is got from a Go value. Rows are sent column by column,
// which spares the driver's reflection on every cell.
type column[T any] struct {
	name    string
	sqlType string
	cell    func(*T) any
	cells   func([]T) any
}

// col declares a column. V is a plain type that the driver knows, not a named one.
func col[T, V any](name string, get func(*T) V) column[T] {
	return column[T]{
		name:    name,
		sqlType: sqlType(reflect.TypeFor[V]()),
		cell:    func(row *T) any { return get(row) },
		cells: func(rows []T) any {
			values := make([]V, len(rows))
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

// jsonText encodes one of the project's own structs, which hold nothing that JSON refuses.
func jsonText[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding %T: %v", value, err))
	}
	return string(text)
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
		if _, err := table.Block().Columns[i].Append(c.cells(rows)); err != nil {
			return nil, fmt.Errorf("column %s: %w", c.name, err)
		}
	}
	return table, nil
}

// insertPatience outlasts a restart of ClickHouse.
const insertPatience = time.Minute

// insert returns once the rows are stored. It tries again while ClickHouse is away,
// so the table must be one in which a repeat does no harm.
func insert[T any](ctx context.Context, s *Store, table string, rows []T, columns []column[T]) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := insertOnce(ctx, s, table, rows, columns)
		if err != nil && !Unavailable(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(insertPatience), backoff.WithBackOff(backoff.NewConstantBackOff(500*time.Millisecond)))
	if err != nil {
		return fmt.Errorf("writing to %s: %w", table, err)
	}
	return nil
}

func insertOnce[T any](ctx context.Context, s *Store, table string, rows []T, columns []column[T]) error {
	batch, err := s.conn.PrepareBatch(ctx, "INSERT INTO "+table+" ("+columnNames(columns)+")")
	if err != nil {
		return err
	}
	defer func() { _ = batch.Close() }()
	for i, c := range columns {
		if err := batch.Column(i).Append(c.cells(rows)); err != nil {
			return fmt.Errorf("column %s: %w", c.name, err)
		}
	}
	return batch.Send()
}

// Unavailable tells an error of reaching ClickHouse from a refusal by it.
func Unavailable(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, clickhouse.ErrAcquireConnTimeout)
}
