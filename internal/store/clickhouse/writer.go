package clickhouse

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// Fewer, larger parts spare ClickHouse most of its merging.
const defaultBatchRows = 1 << 19

// WriterOptions bound a Writer.
type WriterOptions struct {
	MaxRows  int           // rows in a batch; 524,288 by default, which suits small rows
	MaxDelay time.Duration // how long a row may wait for its batch to fill; zero is until Flush
}

// Writer gathers rows into batches, and stores one while the next fills. When storing falls behind,
// Add waits, so it never holds more than two batches. The first error stops it for good.
// It is safe for concurrent use.
type Writer[T any] struct {
	save    func([]T) error
	options WriterOptions

	mu      sync.Mutex
	filling []T
	saved   []T // the last batch, whose room is used again
	timer   *time.Timer
	saving  chan error // yields the outcome of the batch in flight; nil with none
	err     error
}

// NewWriter makes a Writer that passes its batches, in order and one at a time, to save, which must not keep them.
func NewWriter[T any](ctx context.Context, options WriterOptions, save func(context.Context, []T) error) *Writer[T] {
	options.MaxRows = cmp.Or(options.MaxRows, defaultBatchRows)
	return &Writer[T]{options: options, save: func(batch []T) error { return save(ctx, batch) }}
}

// Add queues a row. It is stored only once Flush or Close has returned nil.
func (w *Writer[T]) Add(row T) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return w.err
	}
	if len(w.filling) == cap(w.filling) { // append's own steps would copy a large batch five times over
		w.filling = slices.Grow(w.filling, min(15*len(w.filling), w.options.MaxRows-len(w.filling)))
	}
	w.filling = append(w.filling, row)
	if len(w.filling) >= w.options.MaxRows {
		w.dispatch()
	} else if w.timer == nil && w.options.MaxDelay > 0 {
		w.timer = time.AfterFunc(w.options.MaxDelay, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.dispatch()
		})
	}
	return w.err
}

// Flush returns once every row added so far is stored.
func (w *Writer[T]) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dispatch()
	w.await()
	return w.err
}

// Close flushes. Nothing of the Writer runs after it.
func (w *Writer[T]) Close() error { return w.Flush() }

func (w *Writer[T]) dispatch() {
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
	w.await()
	if w.err != nil || len(w.filling) == 0 {
		return
	}
	batch, outcome := w.filling, make(chan error, 1)
	w.filling = slices.Grow(w.saved[:0], len(batch))
	w.saved = batch
	w.saving = outcome
	go func() { outcome <- w.save(batch) }()
}

func (w *Writer[T]) await() {
	if w.saving != nil {
		w.err, w.saving = <-w.saving, nil
	}
}
