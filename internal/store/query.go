package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/dchest/siphash"

	"assay/internal/fact"
)

// args are a query's {name:Type} parameters. The server binds them, so a value is never read as SQL.
type args map[string]any

// query is a statement with all that it needs.
type query struct {
	sql    string
	args   args
	scope  scope
	needs  string       // a table without whose rows it has none, if that may well be empty
	tables []*ext.Table // further tables sent with the query
}

// scope is the hashes of some ids, sent as a table for `entity_hash IN scope`. With nil, none is sent.
type scope []uint64

// hashOf is the entity_hash column's value.
func hashOf(id fact.ID) uint64 {
	var onStack [128]byte
	return siphash.Hash(0, 0, append(onStack[:0], id...))
}

// InDiskOrder sorts ids as their facts lie, so that each batch of them is read from one stretch of a table.
func InDiskOrder(ids []fact.ID) []fact.ID {
	type hashed struct {
		hash uint64
		id   fact.ID
	}
	all := mapped(ids, func(id fact.ID) hashed { return hashed{hashOf(id), id} })
	slices.SortFunc(all, func(a, b hashed) int { return cmp.Compare(a.hash, b.hash) })
	return mapped(all, func(h hashed) fact.ID { return h.id })
}

// idsByHash lets a query over a large table skip reading the ids.
func idsByHash(ids []fact.ID) map[uint64]fact.ID {
	byHash := make(map[uint64]fact.ID, len(ids))
	for _, id := range ids {
		byHash[hashOf(id)] = id
	}
	return byHash
}

func millis(times []time.Time) []int64 {
	return mapped(times, time.Time.UnixMilli)
}

func mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

func (q query) bind(ctx context.Context) (context.Context, []any, error) {
	tables := q.tables
	if q.scope != nil {
		sent, err := sendable("scope", q.scope, []column[uint64]{col("entity_hash", func(hash *uint64) uint64 { return *hash })})
		if err != nil {
			return nil, nil, err
		}
		tables = append([]*ext.Table{sent}, tables...)
	}
	named := make([]any, 0, len(q.args))
	for name, value := range q.args {
		named = append(named, clickhouse.Named(name, value))
	}
	return clickhouse.Context(ctx, clickhouse.WithExternalTable(tables...)), named, nil
}

func (s *Store) exec(ctx context.Context, q query) error {
	ctx, named, err := q.bind(ctx)
	if err != nil {
		return err
	}
	return s.conn.Exec(ctx, q.sql, named...)
}

// each streams the result, calling read for every row. read must not query, since it holds its caller's turn.
func (s *Store) each(ctx context.Context, q query, read func(driver.Rows) error) error {
	if q.scope != nil && len(q.scope) == 0 || s.lacks(q.needs) {
		return nil
	}
	release, err := s.awaitTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	ctx, named, err := q.bind(ctx)
	if err != nil {
		return err
	}
	rows, err := s.conn.Query(ctx, q.sql, named...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := read(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// scanOne reads a result of at most one row. With none, the destinations stay as they are.
func (s *Store) scanOne(ctx context.Context, q query, dest ...any) error {
	return s.each(ctx, q, func(rows driver.Rows) error { return rows.Scan(dest...) })
}

// selectAll reads a whole result. fields lists where a row's columns go, in order;
// a field of a named string type is given as (*string)(&field).
func selectAll[Row any](ctx context.Context, s *Store, q query, fields func(*Row) []any) ([]Row, error) {
	var all []Row
	err := s.each(ctx, q, collect(&all, fields))
	return all, err
}

// collect appends each row to all.
func collect[Row any](all *[]Row, fields func(*Row) []any) func(driver.Rows) error {
	return func(rows driver.Rows) error {
		*all = append(*all, *new(Row))
		return rows.Scan(fields(&(*all)[len(*all)-1])...)
	}
}

// within is a query's scope. No ids means no rows, never all of them.
func within(ids []fact.ID) scope { return mapped(ids, hashOf) }

// unlessNil is within, for a query that takes nil for every entity.
func unlessNil(ids []fact.ID) scope {
	if ids == nil {
		return nil
	}
	return within(ids)
}
