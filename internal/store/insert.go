package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/cenkalti/backoff/v5"
)

// insertPatience outlasts a restart of ClickHouse.
const insertPatience = time.Minute

// insert returns once the rows are stored. It tries again while ClickHouse is away,
// so the table must be one in which a repeat does no harm.
func insert[T any](ctx context.Context, s *Store, table string, rows []T, columns []column[T]) error {
	if len(rows) == 0 {
		return nil
	}
	return insertPieces(ctx, s, table, slices.Values([][]T{rows}), columns)
}

// lastFirst yields the rows in reverse, in pieces that stay in the processor's cache while each column is taken from them.
func lastFirst[T any](rows []T) iter.Seq[[]T] {
	const pieceRows = 1024
	return func(yield func([]T) bool) {
		var piece []T
		for end := len(rows); end > 0; end -= pieceRows {
			piece = append(piece[:0], rows[max(0, end-pieceRows):end]...)
			if slices.Reverse(piece); !yield(piece) {
				return
			}
		}
	}
}

// insertPieces is insert, with the rows of all the pieces in one statement.
func insertPieces[T any](ctx context.Context, s *Store, table string, pieces iter.Seq[[]T], columns []column[T]) error {
	if err := patiently(ctx, func() error { return insertOnce(ctx, s, table, pieces, columns) }); err != nil {
		return fmt.Errorf("writing to %s: %w", table, err)
	}
	return nil
}

// patiently tries again while ClickHouse is away.
func patiently(ctx context.Context, try func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if err != nil && !Unavailable(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(insertPatience), backoff.WithBackOff(backoff.NewConstantBackOff(500*time.Millisecond)))
	return err
}

func insertOnce[T any](ctx context.Context, s *Store, table string, pieces iter.Seq[[]T], columns []column[T]) error {
	batch, err := s.conn.PrepareBatch(ctx, "INSERT INTO "+table+" ("+columnNames(columns)+")")
	if err != nil {
		return err
	}
	defer func() { _ = batch.Close() }()
	for piece := range pieces {
		for i, c := range columns {
			if err := batch.Column(i).Append(c.cells(piece)); err != nil {
				return fmt.Errorf("column %s: %w", c.name, err)
			}
		}
	}
	return batch.Send()
}

// Unavailable tells an error of reaching ClickHouse from a refusal by it.
func Unavailable(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	return network || shardAway(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, clickhouse.ErrAcquireConnTimeout)
}
