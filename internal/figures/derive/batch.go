package derive

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"assay/internal/domain/entity"
)

// Batches bound the memory that a computation takes, here and in ClickHouse.
const (
	ServicesPerBatch = 15_000
	scoredPerBatch   = 5_000
	BatchesAtOnce    = 2 // so that ClickHouse and this process each have work while the other does its part
)

func isScored(e *entity.Entity) bool   { return e.Kind.Scored() }
func isMeasured(e *entity.Entity) bool { return !e.Kind.Scored() }

// inBatches keeps the entities' order, so that each batch reads one stretch of every table.
func inBatches(entities iter.Seq[*entity.Entity]) iter.Seq[[]*entity.Entity] {
	return func(yield func([]*entity.Entity) bool) {
		var batch []*entity.Entity
		scored := 0
		for e := range entities {
			batch = append(batch, e)
			if isScored(e) {
				scored++
			}
			if scored == scoredPerBatch || len(batch)-scored == ServicesPerBatch {
				if !yield(batch) {
					return
				}
				batch, scored = nil, 0
			}
		}
		if batch != nil {
			yield(batch)
		}
	}
}

// complete fills the entities in, and hands them over a batch at a time and in order. It keeps none that it has handed over.
func complete(ctx context.Context, common sharedInputs, entities iter.Seq[*entity.Entity], emit func([]*entity.Entity) error) error {
	group, ctx := errgroup.WithContext(ctx)
	previous := make(chan struct{})
	close(previous)
	for all := range inBatches(entities) {
		// Slots are taken in order, so a batch never waits for its turn behind one that has none.
		release, err := largeBatches.acquire(ctx, len(all))
		if err != nil {
			return cmp.Or(group.Wait(), err)
		}
		turn, emitted := previous, make(chan struct{})
		previous = emitted
		group.Go(func() error {
			defer release()
			existing := slices.DeleteFunc(slices.Clone(all), func(e *entity.Entity) bool { return !e.Exists() })
			if err := (&batch{sharedInputs: common, entities: existing, ids: idsOf(all, (*entity.Entity).Exists)}).fill(ctx); err != nil {
				return err
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-turn:
			}
			if err := emit(all); err != nil {
				return err
			}
			close(emitted)
			return nil
		})
	}
	return group.Wait()
}
