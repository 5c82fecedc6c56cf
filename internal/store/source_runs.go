package store

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/fact"
)

var runColumns = []column[fact.SourceRun]{
	col("source", func(r *fact.SourceRun) string { return r.Source }),
	col("started_at", func(r *fact.SourceRun) time.Time { return r.StartedAt }),
	col("updated_at", func(r *fact.SourceRun) time.Time { return r.UpdatedAt }),
	col("outcome", func(r *fact.SourceRun) string { return string(r.Outcome) }),
	col("problem", func(r *fact.SourceRun) string { return r.Problem }),
	col("next_at", func(r *fact.SourceRun) time.Time { return r.NextAt }),
	col("failures", func(r *fact.SourceRun) uint32 { return r.Failures }),
	col("records_read", func(r *fact.SourceRun) uint64 { return r.Read }),
	col("records_stored", func(r *fact.SourceRun) uint64 { return r.Stored }),
	col("records_set_aside", func(r *fact.SourceRun) uint64 { return r.SetAside }),
	col("pass_start", func(r *fact.SourceRun) *time.Time { return nullIfZero(r.PassStart) }),
	col("cursor", func(r *fact.SourceRun) string { return r.Cursor }),
	col("watermark", func(r *fact.SourceRun) *time.Time { return nullIfZero(r.Watermark) }),
	col("failing_targets", func(r *fact.SourceRun) string { return jsonText(r.Failing) }),
}

func nullIfZero(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

func zeroIfNull(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}

// LogRun stores the present state of a run.
func (s *Store) LogRun(ctx context.Context, run fact.SourceRun) error {
	return insert(ctx, s, "source_run_log", []fact.SourceRun{run}, runColumns)
}

// SourceRuns lists the newest runs of one source, or with "" of each, by source and then newest first.
func (s *Store) SourceRuns(ctx context.Context, source string, perSource int) ([]fact.SourceRun, error) {
	var runs []fact.SourceRun
	err := s.each(ctx, query{
		sql: `SELECT ` + columnNames(runColumns) + ` FROM source_run_log FINAL WHERE {source:String} IN ('', source)
			ORDER BY source, started_at DESC LIMIT {limit:UInt32} BY source`,
		args: args{"source": source, "limit": perSource},
	}, func(rows driver.Rows) error {
		var r fact.SourceRun
		var passStart, watermark *time.Time
		err := rows.Scan(&r.Source, &r.StartedAt, &r.UpdatedAt, (*string)(&r.Outcome), &r.Problem, &r.NextAt, &r.Failures,
			&r.Read, &r.Stored, &r.SetAside, &passStart, &r.Cursor, &watermark, jsonInto[[]fact.FailingTarget]{&r.Failing})
		r.PassStart, r.Watermark = zeroIfNull(passStart), zeroIfNull(watermark)
		runs = append(runs, r)
		return err
	})
	return runs, err
}
