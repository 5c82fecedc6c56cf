package guard

import (
	"context"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"assay/internal/figures/derive"
	"assay/internal/limits/access"
	"assay/internal/platform/fair"
	"assay/internal/store/clickhouse"
)

// meter adds up the work that an operation turns out to take, which depends on the data and so is not known beforehand.
type meter struct {
	rows, entities atomic.Int64
	charged        int64 // requests
	estimate       int64 // the estimate's remainder, too small to have been charged as a request
}

func (m *meter) addRows(rows uint64)      { m.rows.Add(int64(rows)) } //nolint:gosec // far below the limit
func (m *meter) addEntities(entities int) { m.entities.Add(int64(entities)) }

// charge counts the work so far against the caller's rate limit. Going over it refuses the next request, not this one.
func (m *meter) charge(ctx context.Context) {
	due := (m.estimate + m.rows.Load()/rowsPerPoint + m.entities.Load()*entityCost) / requestCost
	if due > m.charged {
		_, _ = access.CallerOf(ctx).Charge(int(due - m.charged))
		m.charged = due
	}
}

// metered runs an operation in its caller's share of the database queue, and charges for its work after each response, even one that failed or was abandoned.
// With pinned, it sees one generation throughout.
func (g guard) metered(ctx context.Context, next graphql.OperationHandler, pinned bool) graphql.ResponseHandler {
	estimate, _ := graphql.GetOperationContext(ctx).Stats.GetExtension(estimatedCostKey).(float64)
	m := &meter{estimate: int64(estimate) % requestCost}
	ctx = clickhouse.CountingRows(fair.WithCaller(ctx, queuedAs(access.CallerOf(ctx))), m.addRows)
	ctx = derive.CountingEntities(ctx, m.addEntities)
	if pinned {
		ctx = g.Snapshots.Pin(ctx)
	}
	respond := next(ctx)
	return func(ctx context.Context) *graphql.Response {
		defer m.charge(ctx)
		return respond(ctx)
	}
}

func queuedAs(caller access.Caller) fair.Caller {
	if caller.KeyID != "" {
		return fair.Caller{Name: caller.KeyID}
	}
	return fair.Caller{Name: "address " + caller.Address, Anonymous: caller.Scope == access.Anyone}
}
