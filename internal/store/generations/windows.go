package generations

import (
	"context"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// windowRow is a row of derived_windows.
type windowRow struct {
	hash uint64
	entity.Window
}

// windowColumns both writes and reads the table. A new field of entity.Window needs a line here, and a migration.
var windowColumns = []clickhouse.Column[windowRow]{
	clickhouse.Field("entity_hash", func(r *windowRow) *uint64 { return &r.hash }),
	clickhouse.Field("began_at", func(r *windowRow) **time.Time { return &r.BeganAt }),
	clickhouse.Field("last_checked_at", func(r *windowRow) **time.Time { return &r.LastCheckedAt }),
	clickhouse.SharedField("health", func(r *windowRow) *entity.Health { return &r.Health }),
	clickhouse.Field("passed", func(r *windowRow) *uint32 { return &r.Passed }),
	clickhouse.Field("failed", func(r *windowRow) *uint32 { return &r.Failed }),
	clickhouse.Field("expected", func(r *windowRow) **uint32 { return &r.Expected }),
	clickhouse.Field("missed", func(r *windowRow) **uint32 { return &r.Missed }),
	clickhouse.Field("pass_rate", func(r *windowRow) **float64 { return &r.PassRate }),
	clickhouse.Field("pass_rate_lower_bound", func(r *windowRow) **float64 { return &r.PassRateLowerBound }),
	clickhouse.Field("latency_p50_ms", func(r *windowRow) **uint32 { return &r.LatencyP50Ms }),
	clickhouse.Field("latency_p95_ms", func(r *windowRow) **uint32 { return &r.LatencyP95Ms }),
	clickhouse.SharedField("check_interval", func(r *windowRow) *fact.Interval { return &r.Interval }),
	clickhouse.SharedField("rule", func(r *windowRow) *string { return &r.Rule }),
	clickhouse.Field("challenge_protocols", func(r *windowRow) *uint8 { return (*uint8)(&r.ChallengeProtocols) }),
	clickhouse.Field("valid_challenge_at", func(r *windowRow) **time.Time { return &r.ValidChallengeAt }),
}

// WriteWindows adds only the entities' windows to a generation. Their other rows stay as they are.
func (s Store) WriteWindows(ctx context.Context, g Generation, entities []*entity.Entity) error {
	rows := make([]windowRow, 0, len(entities))
	for _, e := range entities {
		if e.Window != nil {
			rows = append(rows, windowRow{clickhouse.HashOf(e.ID), *e.Window})
		}
	}
	return writeDerived(ctx, s.db, windowsTable, g, clickhouse.RowsOf(rows), windowColumns)
}
