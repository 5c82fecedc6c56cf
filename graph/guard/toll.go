package guard

import (
	"context"
	"slices"

	"assay/internal/limits/access"
	"assay/internal/limits/usage"
)

// Toll is what an operation is charged and counted as, beyond its request.
type Toll struct {
	requests            int
	operations, filters []string
}

func tollOf(s *survey) Toll {
	slices.Sort(s.operations)
	slices.Sort(s.filters)
	return Toll{requests: int(s.cost / requestCost), operations: slices.Compact(s.operations), filters: slices.Compact(s.filters)}
}

// Take charges the context's caller.
func (t Toll) Take(ctx context.Context) {
	if t.requests > 0 {
		_, _ = access.CallerOf(ctx).Spend(t.requests) // it is the next request that has to wait
	}
	for _, operation := range t.operations {
		usage.Count(ctx, usage.Operation, operation)
	}
	for _, filter := range t.filters {
		usage.Count(ctx, usage.Filter, filter)
	}
}
