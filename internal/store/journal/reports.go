package journal

import (
	"assay/internal/store/clickhouse"
	"context"
	"time"
)

// StoredReport is one revision of a weekly report.
type StoredReport struct {
	Week        string
	Revision    uint32
	PublishedAt time.Time
	Generation  uint64
	Document    string // JSON; empty in ReportRevisions
}

var reportColumns = []clickhouse.Column[StoredReport]{
	clickhouse.Field("week", func(r *StoredReport) *string { return &r.Week }),
	clickhouse.Field("revision", func(r *StoredReport) *uint32 { return &r.Revision }),
	clickhouse.Field("published_at", func(r *StoredReport) *time.Time { return &r.PublishedAt }),
	clickhouse.Field("generation", func(r *StoredReport) *uint64 { return &r.Generation }),
	clickhouse.Field("document", func(r *StoredReport) *string { return &r.Document }),
}

// InsertReport freezes a revision. The first stored under its number stands.
func (s Store) InsertReport(ctx context.Context, r StoredReport) error {
	return clickhouse.Insert(ctx, s.db, "weekly_reports", []StoredReport{r}, reportColumns)
}

// WeekQuery picks reports. Its zero value picks the newest revision of every week.
type WeekQuery struct {
	Week     string
	Before   string // a week
	Revision uint32
}

// Reports lists one revision of each week that fits, the newest week first.
func (s Store) Reports(ctx context.Context, q WeekQuery, limit int) ([]StoredReport, error) {
	return clickhouse.SelectColumns(ctx, s.db, clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(reportColumns) + ` FROM weekly_reports
			WHERE ({week:String} = '' OR week = {week:String}) AND ({before:String} = '' OR week < {before:String})
				AND ({revision:UInt32} = 0 OR revision = {revision:UInt32})
			ORDER BY week DESC, revision DESC, stored_at LIMIT 1 BY week LIMIT {limit:UInt32}`,
		Args: clickhouse.Args{"week": q.Week, "before": q.Before, "revision": q.Revision, "limit": limit},
	}, reportColumns)
}

// ReportRevisions lists the newest revision of every week, without the documents.
func (s Store) ReportRevisions(ctx context.Context) ([]StoredReport, error) {
	return clickhouse.SelectColumns(ctx, s.db, clickhouse.Query{
		SQL: `SELECT week, revision, published_at, generation, '' FROM weekly_reports ORDER BY week, revision DESC, stored_at LIMIT 1 BY week`,
	}, reportColumns)
}
