package clickhouse

import (
	"context"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// Args are a query's {name:Type} parameters. The server binds them, so a value is never read as SQL.
type Args map[string]any

// Query is a statement with all that it needs.
type Query struct {
	SQL    string
	Args   Args
	Scope  Scope
	Tables []*ext.Table // further tables sent with the query
}

func (q Query) bind(ctx context.Context) (context.Context, []any, error) {
	tables := q.Tables
	if q.Scope != nil {
		sent, err := Sendable("scope", q.Scope, []Column[uint64]{Col("entity_hash", func(hash *uint64) uint64 { return *hash })})
		if err != nil {
			return nil, nil, err
		}
		tables = append([]*ext.Table{sent}, tables...)
	}
	named := make([]any, 0, len(q.Args))
	for name, value := range q.Args {
		named = append(named, clickhouse.Named(name, value))
	}
	return clickhouse.Context(ctx, clickhouse.WithExternalTable(tables...)), named, nil
}

// Exec runs a statement that has no result.
func (db *DB) Exec(ctx context.Context, q Query) error {
	ctx, named, err := q.bind(ctx)
	if err != nil {
		return err
	}
	return withQueryName(db.conn.Exec(ctx, q.SQL, named...))
}

// Each streams the result, calling read for every row. read must not query, since it holds its caller's turn.
func (db *DB) Each(ctx context.Context, q Query, read func(driver.Rows) error) error {
	if q.Scope != nil && len(q.Scope) == 0 {
		return nil
	}
	release, err := db.awaitTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	ctx, named, err := q.bind(ctx)
	if err != nil {
		return err
	}
	rows, err := db.conn.Query(ctx, q.SQL, named...)
	if err != nil {
		return withQueryName(err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := read(rows); err != nil {
			return withQueryName(err)
		}
	}
	return withQueryName(rows.Err())
}

// ScanOne reads a result of at most one row. With none, the destinations stay as they are.
func (db *DB) ScanOne(ctx context.Context, q Query, dest ...any) error {
	return db.Each(ctx, q, func(rows driver.Rows) error { return rows.Scan(dest...) })
}

// SelectAll reads a whole result. fields lists where a row's columns go, in order;
// a field of a named string type is given as (*string)(&field).
func SelectAll[Row any](ctx context.Context, db *DB, q Query, fields func(*Row) []any) ([]Row, error) {
	var all []Row
	err := db.Each(ctx, q, Collect(&all, fields))
	return all, err
}

// Collect appends each row to all.
func Collect[Row any](all *[]Row, fields func(*Row) []any) func(driver.Rows) error {
	return func(rows driver.Rows) error {
		*all = append(*all, *new(Row))
		return rows.Scan(fields(&(*all)[len(*all)-1])...)
	}
}
