package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/cenkalti/backoff/v5"
)

const (
	// insertPatience outlasts a restart of ClickHouse.
	insertPatience = time.Minute
	// blockRows are sent at a time, which keeps them in the processor's cache and the driver's buffers small.
	blockRows = 8192
)

// insert returns once the rows are stored. It tries again while ClickHouse is away,
// so the table must be one in which a repeat does no harm.
func insert[T any](ctx context.Context, s *Store, table string, rows []T, columns []column[T]) error {
	return insertRows(ctx, s, table, RowsOf(rows), blockRows, columns)
}

// insertRows is insert, with so many rows sent at a time. ClickHouse joins the blocks of an insert into one part.
func insertRows[T any](ctx context.Context, s *Store, table string, rows Rows[T], perBlock int, columns []column[T]) error {
	if rows.Count == 0 {
		return nil
	}
	blocks := rows.blocks(perBlock)
	if err := patiently(ctx, func() error { return insertOnce(ctx, s, table, blocks, columns) }); err != nil {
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

// insertOnce takes each block apart while the one before is being sent.
func insertOnce[T any](ctx context.Context, s *Store, table string, blocks iter.Seq[[]T], columns []column[T]) error {
	batch, err := s.conn.PrepareBatch(ctx, "INSERT INTO "+table+" ("+columnNames(columns)+")")
	if err != nil {
		return err
	}
	var flushing sync.WaitGroup
	defer func() {
		go func() {
			flushing.Wait()
			_ = batch.Abort() // unlike Close, it stores none of what was flushed
		}()
	}()
	flushed := make(chan error, 1)
	flushed <- nil
	awaitFlush := func() error { // Flush itself does not heed ctx
		select {
		case err := <-flushed:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	cells := make([]any, len(columns))
	for block := range blocks {
		for i, c := range columns {
			cells[i] = c.cells(block, cells[i])
		}
		if err := awaitFlush(); err != nil {
			return err
		}
		for i, c := range columns {
			if err := batch.Column(i).Append(cells[i]); err != nil {
				return fmt.Errorf("column %s: %w", c.name, err)
			}
		}
		flushing.Go(func() { flushed <- batch.Flush() })
	}
	if err := awaitFlush(); err != nil {
		return err
	}
	return batch.Send()
}

// Unavailable tells an error of reaching ClickHouse from a refusal by it.
func Unavailable(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	return network || shardAway(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, clickhouse.ErrAcquireConnTimeout)
}
