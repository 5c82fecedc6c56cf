package guard

import "context"

// MaxBatch is the most operations that one request may hold.
const MaxBatch = 25

// batch is what the operations of one request have used so far. They run one after another.
type batch struct {
	operations int
	cost       float64
}

type batchKey struct{}

// InBatch marks the context of a request with several operations. Each counts as a request, and they share one limit on cost.
func InBatch(ctx context.Context) context.Context {
	return context.WithValue(ctx, batchKey{}, &batch{})
}

// batchOf gives an operation that came alone a batch of its own.
func batchOf(ctx context.Context) *batch {
	if b, found := ctx.Value(batchKey{}).(*batch); found {
		return b
	}
	return &batch{}
}
