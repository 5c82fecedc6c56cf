package files

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

// saver stores batches, one at a time.
type saver[T any] struct {
	table     facts.Table[T]
	job       *importJob
	outcome   Summary
	abandoned atomic.Bool               // the file was refused
	scanFile  func() (*fileScan, error) // nil for a stream
}

func (s *saver[T]) save(ctx context.Context, batch []locatedFact[T]) error {
	if s.abandoned.Load() {
		return nil
	}
	if s.scanFile != nil {
		if _, err := s.scanFile(); err != nil {
			return err
		}
	}
	s.outcome.Read += len(batch)
	unmatched, err := s.write(ctx, batch)
	if err != nil {
		return fmt.Errorf("storing %s from line %d on: %w", s.outcome.File, batch[0].line, err)
	}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range batch {
		if len(unmatched) > 0 && unmatched[0] == i {
			at := time.UnixMilli(batch[i].atMs).UTC()
			unmatched = unmatched[1:]
			s.outcome.refuse(batch[i].line, "", noOriginal(at))
		} else {
			first, last = min(first, batch[i].atMs), max(last, batch[i].atMs)
		}
	}
	if first <= last {
		s.outcome.Cover(time.UnixMilli(first).UTC())
		s.outcome.Cover(time.UnixMilli(last).UTC())
	}
	return nil
}

func (s *saver[T]) write(ctx context.Context, batch []locatedFact[T]) (unmatched []int, err error) {
	amendment := s.job.amendment
	if amendment == nil || amendment.Adds() {
		differing, err := s.table.InsertComparing(ctx, s.job.Store.DB, clickhouse.Rows[T]{Count: len(batch), At: func(i int) *T { return &batch[i].fact }})
		s.outcome.Differing += differing
		if amendment == nil || differing > 0 || err != nil {
			return nil, err
		}
	}
	facts := make([]T, len(batch))
	for i := range batch {
		facts[i] = batch[i].fact
	}
	return s.table.Correct(ctx, s.job.Store.DB, facts, *amendment)
}
