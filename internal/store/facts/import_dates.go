package facts

import (
	"assay/internal/store/clickhouse"
	"context"
	"time"
)

type importDate struct {
	kind, digest string
	at           time.Time
}

var importDateColumns = []clickhouse.Column[importDate]{
	clickhouse.Col("kind", func(d *importDate) string { return d.kind }),
	clickhouse.Col("digest", func(d *importDate) string { return d.digest }),
	clickhouse.Col("at", func(d *importDate) time.Time { return d.at }),
}

// DateImport gives the date of undated content: the one that it got first, which is at if it is new.
func (s Store) DateImport(ctx context.Context, kind, digest string, at time.Time) (time.Time, error) {
	// Writing before reading gives two imports at once the same answer.
	if err := clickhouse.Insert(ctx, s.db, "import_dates", []importDate{{kind, digest, at}}, importDateColumns); err != nil {
		return at, err
	}
	err := clickhouse.RetryWhileUnavailable(ctx, func() error {
		return s.db.ScanOne(ctx, clickhouse.Query{
			SQL:  `SELECT at FROM import_dates WHERE kind = {kind:String} AND digest = {digest:String} ORDER BY stored_at LIMIT 1`,
			Args: clickhouse.Args{"kind": kind, "digest": digest},
		}, &at)
	})
	return at.UTC(), err
}
