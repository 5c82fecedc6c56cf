package derive

import "context"

// places bound how many large pieces of work the whole process has in memory.
type places chan struct{}

var (
	largeBatches = make(places, batchesAtOnce)
	// wholeComputations share the batches, so two at once would end no sooner, and each hold its entities for twice as long.
	wholeComputations = make(places, 1)
)

// smallWork waits for no place. An ordinary refresh has fewer entities.
const smallWork = 2000

func (p places) take(ctx context.Context, entities int) (leave func(), err error) {
	if entities <= smallWork {
		return func() {}, nil
	}
	select {
	case p <- struct{}{}:
		return func() { <-p }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
