package clickhouse

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWriterHoldsAtMostTwoBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		batches := make(chan []int)
		w := NewWriter(t.Context(), WriterOptions{MaxRows: 2}, func(_ context.Context, batch []int) error {
			batches <- slices.Clone(batch)
			return nil
		})
		accepted := make(chan error, 6)
		go func() {
			for row := range 5 {
				accepted <- w.Add(row)
			}
			accepted <- w.Close()
		}()
		synctest.Wait()
		require.Len(t, accepted, 3, "the row that fills the second batch waits for the first")
		require.Equal(t, [][]int{{0, 1}, {2, 3}, {4}}, [][]int{<-batches, <-batches, <-batches})
		for range 6 {
			require.NoError(t, <-accepted)
		}
	})
}

func TestWriterStoresAPartBatchAfterItsDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, stored := time.Now(), make(chan time.Duration, 1)
		w := NewWriter(t.Context(), WriterOptions{MaxDelay: time.Second}, func(context.Context, []int) error {
			stored <- time.Since(began)
			return nil
		})
		require.NoError(t, w.Add(1))
		require.Equal(t, time.Second, <-stored)
		require.NoError(t, w.Close())
	})
}

func TestWriterStopsAtTheFirstError(t *testing.T) {
	full, calls := errors.New("disk full"), 0
	w := NewWriter(t.Context(), WriterOptions{MaxRows: 1}, func(context.Context, []int) error {
		calls++
		return full
	})
	require.NoError(t, w.Add(1))
	require.ErrorIs(t, w.Add(2), full)
	require.ErrorIs(t, w.Close(), full)
	require.Equal(t, 1, calls)
}
