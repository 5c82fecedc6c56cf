package main

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/store/analyst"
)

// limitsHold runs a query that would take 40 seconds, after each way of dropping a limit.
func limitsHold(t *testing.T, login analyst.Login) {
	const slow = `SELECT sum(sleepEachRow(0.1)) FROM numbers(400) SETTINGS max_block_size = 1`
	run := func(ctx context.Context, session, sql string) error {
		return login.Run(ctx, analyst.Query{SQL: sql, Format: "Null", Settings: map[string]string{"session_id": session}}, io.Discard)
	}
	within := make(chan error)
	go func() {
		within <- run(t.Context(), "within", `SELECT sum(sleepEachRow(0.1)) FROM numbers(20) SETTINGS max_block_size = 1, max_execution_time = 59.5`)
	}()
	for _, setting := range []string{"max_execution_time", "max_memory_usage", "max_memory_usage_for_user", "max_concurrent_queries_for_user"} {
		require.NoError(t, run(t.Context(), setting, "SET "+setting+" = DEFAULT"), "if ClickHouse now refuses this, watchAnalyst can go")
		require.ErrorContains(t, run(t.Context(), setting, slow), "QUERY_WAS_CANCELLED", setting)
	}
	require.ErrorContains(t, run(t.Context(), "inline", slow+", max_execution_time = DEFAULT"), "QUERY_WAS_CANCELLED")
	require.NoError(t, run(t.Context(), "profile", "SET profile = 'default'"))
	require.ErrorContains(t, run(t.Context(), "profile", slow+", max_execution_time = 600"), "SETTING_CONSTRAINT_VIOLATION")
	require.NoError(t, <-within)
}
