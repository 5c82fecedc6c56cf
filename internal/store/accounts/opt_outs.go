package accounts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// RecordOptOut appends an opt-out or a reversal.
func (s Store) RecordOptOut(ctx context.Context, event fact.OptOut) error {
	return clickhouse.Insert(ctx, s.db, "opt_out_events", []fact.OptOut{event}, []clickhouse.Column[fact.OptOut]{
		clickhouse.Col("host", func(o *fact.OptOut) string { return o.Host }),
		clickhouse.Col("at", func(o *fact.OptOut) time.Time { return o.At }),
		clickhouse.Col("reversed", func(o *fact.OptOut) bool { return o.Reversed }),
		clickhouse.Col("reason", func(o *fact.OptOut) string { return o.Reason }),
		clickhouse.Col("file_url", func(o *fact.OptOut) string { return o.FileURL }),
	})
}

// OptOutsAt lists by host the opt-outs in force at t.
func (s Store) OptOutsAt(ctx context.Context, t time.Time) ([]fact.OptOut, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT host, at, reason, file_url FROM (
				SELECT host, at, reason, file_url, reversed FROM opt_out_events WHERE at <= {t:DateTime64(3, 'UTC')}
				ORDER BY at DESC, stored_at DESC LIMIT 1 BY host)
			WHERE NOT reversed ORDER BY host`,
		Args: clickhouse.Args{"t": t},
	}, func(o *fact.OptOut) []any { return []any{&o.Host, &o.At, &o.Reason, &o.FileURL} })
}
