package store

import (
	"context"
	"time"
)

type importDate struct {
	kind, digest string
	at           time.Time
}

var importDateColumns = []column[importDate]{
	col("kind", func(d *importDate) string { return d.kind }),
	col("digest", func(d *importDate) string { return d.digest }),
	col("at", func(d *importDate) time.Time { return d.at }),
}

// DateImport gives the date of undated content: the one that it got first, which is at if it is new.
func (s *Store) DateImport(ctx context.Context, kind, digest string, at time.Time) (time.Time, error) {
	// Writing before reading gives two imports at once the same answer.
	if err := insert(ctx, s, "import_dates", []importDate{{kind, digest, at}}, importDateColumns); err != nil {
		return at, err
	}
	err := patiently(ctx, func() error {
		return s.scanOne(ctx, query{
			sql:  `SELECT at FROM import_dates WHERE kind = {kind:String} AND digest = {digest:String} ORDER BY stored_at LIMIT 1`,
			args: args{"kind": kind, "digest": digest},
		}, &at)
	})
	return at.UTC(), err
}

// Undated is all of a fact but its time, as text.
func (t Table[T]) Undated(row *T) string {
	values := mapped(t.values, func(c column[T]) any { return c.cell(row) })
	return jsonText([]any{t.entity(row), t.keyParts(row), values})
}
