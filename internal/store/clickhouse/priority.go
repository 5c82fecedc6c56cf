package clickhouse

import (
	"context"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// Urgent marks the queries that a new fact waits for. ClickHouse pauses those InBackground while one runs, and no others.
func Urgent(ctx context.Context) context.Context {
	return clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"priority": 1}))
}

// InBackground marks the queries of long work that nobody waits for. A pause is short, so they always go on.
func InBackground(ctx context.Context) context.Context {
	return clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"priority": 2, "low_priority_query_wait_time_ms": 200}))
}
