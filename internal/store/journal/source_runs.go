package journal

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

var runColumns = []clickhouse.Column[fact.SourceRun]{
	clickhouse.Col("source", func(r *fact.SourceRun) string { return r.Source }),
	clickhouse.Col("started_at", func(r *fact.SourceRun) time.Time { return r.StartedAt }),
	clickhouse.Col("updated_at", func(r *fact.SourceRun) time.Time { return r.UpdatedAt }),
	clickhouse.Col("outcome", func(r *fact.SourceRun) string { return string(r.Outcome) }),
	clickhouse.Col("problem", func(r *fact.SourceRun) string { return r.Problem }),
	clickhouse.Col("next_at", func(r *fact.SourceRun) time.Time { return r.NextAt }),
	clickhouse.Col("failures", func(r *fact.SourceRun) uint32 { return r.Failures }),
	clickhouse.Col("records_read", func(r *fact.SourceRun) uint64 { return r.Read }),
	clickhouse.Col("records_stored", func(r *fact.SourceRun) uint64 { return r.Stored }),
	clickhouse.Col("records_set_aside", func(r *fact.SourceRun) uint64 { return r.SetAside }),
	clickhouse.Col("pass_start", func(r *fact.SourceRun) *time.Time { return nullIfZero(r.PassStart) }),
	clickhouse.Col("cursor", func(r *fact.SourceRun) string { return r.Cursor }),
	clickhouse.Col("watermark", func(r *fact.SourceRun) *time.Time { return nullIfZero(r.Watermark) }),
	clickhouse.Col("failing_targets", func(r *fact.SourceRun) string { return clickhouse.JSONText(r.Failing) }),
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
func (s Store) LogRun(ctx context.Context, run fact.SourceRun) error {
	return clickhouse.Insert(ctx, s.db, "source_run_log", []fact.SourceRun{run}, runColumns)
}

// SourceRuns lists the newest runs of one source, or with "" of each, by source and then newest first.
func (s Store) SourceRuns(ctx context.Context, source string, perSource int) ([]fact.SourceRun, error) {
	var runs []fact.SourceRun
	err := s.db.Each(ctx, clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(runColumns) + ` FROM source_run_log FINAL WHERE {source:String} IN ('', source)
			ORDER BY source, started_at DESC LIMIT {limit:UInt32} BY source`,
		Args: clickhouse.Args{"source": source, "limit": perSource},
	}, func(rows driver.Rows) error {
		var r fact.SourceRun
		var passStart, watermark *time.Time
		err := rows.Scan(&r.Source, &r.StartedAt, &r.UpdatedAt, (*string)(&r.Outcome), &r.Problem, &r.NextAt, &r.Failures,
			&r.Read, &r.Stored, &r.SetAside, &passStart, &r.Cursor, &watermark, clickhouse.JSONInto(&r.Failing))
		r.PassStart = zeroIfNull(passStart)
		r.Watermark = zeroIfNull(watermark)
		runs = append(runs, r)
		return err
	})
	return runs, err
}
