package derive

import (
	"context"

	"assay/internal/platform/fair"
)

// workLimit bounds how many large pieces of work the whole process has in memory. Its own work goes before any caller's.
type workLimit struct{ queue *fair.Queue }

func newWorkLimit(count int) workLimit {
	return workLimit{fair.NewQueue(fair.Limits{All: count, PerCaller: count, Anonymous: count})}
}

var (
	largeBatches = newWorkLimit(BatchesAtOnce)
	// wholeComputations share the batches, so two at once would end no sooner, and each hold its entities for twice as long.
	wholeComputations = newWorkLimit(1)
)

// smallWork never waits. An ordinary refresh has fewer entities.
const smallWork = 2000

func (l workLimit) acquire(ctx context.Context, entities int) (release func(), err error) {
	if entities <= smallWork {
		return func() {}, nil
	}
	return l.queue.Acquire(ctx)
}

type counterKey struct{}

// CountingEntities makes a context that tells count how many entities are computed or loaded for it.
func CountingEntities(ctx context.Context, count func(entities int)) context.Context {
	return context.WithValue(ctx, counterKey{}, count)
}

// CountEntities tells the context's counter, if it has one.
func CountEntities(ctx context.Context, entities int) {
	if count, found := ctx.Value(counterKey{}).(func(int)); found {
		count(entities)
	}
}
