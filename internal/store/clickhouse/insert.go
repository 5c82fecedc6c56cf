package clickhouse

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
	// retryLimit outlasts a restart of ClickHouse.
	retryLimit = time.Minute
	// BlockRows are sent at a time, which keeps them in the processor's cache and the driver's buffers small.
	BlockRows = 8192
)

// Insert returns once the rows are stored. It tries again while ClickHouse is away,
// so the table must be one in which a repeat does no harm.
func Insert[T any](ctx context.Context, db *DB, table string, rows []T, columns []Column[T]) error {
	return InsertRows(ctx, db, table, RowsOf(rows), BlockRows, columns)
}

// InsertRows is Insert, with so many rows sent at a time. ClickHouse joins the blocks of an insert into one part.
func InsertRows[T any](ctx context.Context, db *DB, table string, rows Rows[T], perBlock int, columns []Column[T]) error {
	if rows.Count == 0 {
		return nil
	}
	blocks := rows.Blocks(perBlock)
	if err := RetryWhileUnavailable(ctx, func() error { return insertOnce(ctx, db, table, blocks, columns) }); err != nil {
		return fmt.Errorf("writing to %s: %w", table, err)
	}
	return nil
}

// RetryWhileUnavailable tries again while ClickHouse is away.
func RetryWhileUnavailable(ctx context.Context, try func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if err != nil && !Unavailable(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(retryLimit), backoff.WithBackOff(backoff.NewConstantBackOff(500*time.Millisecond)))
	return err
}

// insertOnce takes each block apart while the one before is being sent.
func insertOnce[T any](ctx context.Context, db *DB, table string, blocks iter.Seq[[]T], columns []Column[T]) error {
	batch, err := db.conn.PrepareBatch(ctx, "INSERT INTO "+table+" ("+ColumnNames(columns)+")")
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
				return fmt.Errorf("column %s: %w", c.Name, err)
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
