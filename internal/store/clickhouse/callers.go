package clickhouse

import (
	"context"

	"github.com/ClickHouse/clickhouse-go/v2"

	"assay/internal/platform/fair"
)

// callerQueries are how many queries run at once for the API's callers. The other connections are left for the process's own work.
var callerQueries = fair.Limits{All: 12, PerCaller: 8, Anonymous: 4}

// awaitTurn holds a caller's query back until it is that caller's turn. The process's own queries never wait.
// Nor do those of a DB without a queue, such as the check of a cluster, which runs within another query's turn.
func (db *DB) awaitTurn(ctx context.Context) (release func(), err error) {
	if db.callers == nil || fair.CallerOf(ctx) == (fair.Caller{}) {
		return func() {}, nil
	}
	return db.callers.Acquire(ctx)
}

// CountingRows makes a context whose queries tell count how many rows ClickHouse reads for them, as it goes.
func CountingRows(ctx context.Context, count func(rows uint64)) context.Context {
	return clickhouse.Context(ctx, clickhouse.WithProgress(func(p *clickhouse.Progress) { count(p.Rows) }))
}
