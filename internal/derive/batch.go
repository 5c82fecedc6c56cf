package derive

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/entity"
)

// Batches bound the memory that a computation takes, here and in ClickHouse.
const (
	ServicesPerBatch = 15_000
	scoredPerBatch   = 5_000
	batchesAtOnce    = 2 // so that ClickHouse and this process each have work while the other does its part
)

// largeBatches has a place for each that the whole process may hold. The few entities of an ordinary refresh wait for none.
var largeBatches = make(chan struct{}, batchesAtOnce)

const smallBatch = 2000

func isScored(e *entity.Entity) bool   { return e.Kind.Scored() }
func isMeasured(e *entity.Entity) bool { return !e.Kind.Scored() }

// inBatches keeps services and scored entities apart unless all fit in one, since they need different queries.
func inBatches(entities []*entity.Entity) [][]*entity.Entity {
	if len(entities) <= scoredPerBatch {
		return slices.Collect(slices.Chunk(entities, scoredPerBatch))
	}
	var batches [][]*entity.Entity
	for chunk := range slices.Chunk(slices.DeleteFunc(slices.Clone(entities), isMeasured), scoredPerBatch) {
		batches = append(batches, slices.Clone(chunk))
	}
	for chunk := range slices.Chunk(slices.DeleteFunc(entities, isScored), ServicesPerBatch) {
		batches = append(batches, slices.Clone(chunk))
	}
	return batches
}

// complete fills the entities in, and hands them over a batch at a time and in order. It keeps none that it has handed over.
func (d Deriver) complete(ctx context.Context, t time.Time, known aliases, entities []*entity.Entity, emit func([]*entity.Entity) error) error {
	common, err := d.settingAt(ctx, t, known)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	batches, previous := inBatches(entities), make(chan struct{})
	close(previous)
	for i, all := range batches {
		// Places are taken in order, so a batch never waits for its turn behind one that has none.
		leave, err := takePlace(ctx, len(all))
		if err != nil {
			return cmp.Or(group.Wait(), err)
		}
		turn, emitted := previous, make(chan struct{})
		batches[i], previous = nil, emitted
		group.Go(func() error {
			defer leave()
			existing := slices.DeleteFunc(slices.Clone(all), func(e *entity.Entity) bool { return !e.Exists() })
			if err := d.fill(ctx, &batch{setting: common, entities: existing}); err != nil {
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

func takePlace(ctx context.Context, entities int) (leave func(), err error) {
	if entities <= smallBatch {
		return func() {}, nil
	}
	select {
	case largeBatches <- struct{}{}:
		return func() { <-largeBatches }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
