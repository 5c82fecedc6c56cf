package store

import (
	"context"
	"time"

	"assay/internal/fact"
)

// Statements holds the history of what operators state.
var Statements = Table[fact.Statement]{
	fact: "statement", table: "statement_facts", view: "statement_facts FINAL",
	entity: func(s *fact.Statement) fact.ID { return s.Entity },
	at:     func(s *fact.Statement) time.Time { return s.At },
	keys:   []column[fact.Statement]{col("topic", func(s *fact.Statement) string { return string(s.Topic) })},
	values: []column[fact.Statement]{
		col("state", func(s *fact.Statement) string { return string(s.State) }),
		col("stated", func(s *fact.Statement) []string { return s.Values }),
		col("url", func(s *fact.Statement) string { return s.URL }),
		col("quote", func(s *fact.Statement) string { return s.Quote }),
		col("from_file", func(s *fact.Statement) bool { return s.FromFile }),
		col("note", func(s *fact.Statement) string { return s.Note }),
	},
}

// StatementHistory lists, newest first, every step at or before t, for the given entities or with nil for all.
func (s *Store) StatementHistory(ctx context.Context, ids []fact.ID, t time.Time) ([]fact.Statement, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT ` + columnNames(Statements.columns()) + ` FROM statement_facts FINAL
			WHERE at <= {t:DateTime64(3, 'UTC')} ` + andInScope(ids) + ` ORDER BY at DESC, topic`,
		args:  args{"t": t},
		scope: unlessNil(ids),
	}, func(s *fact.Statement) []any {
		return []any{(*string)(&s.Entity), &s.At, (*string)(&s.Topic), (*string)(&s.State), &s.Values, &s.URL, &s.Quote, &s.FromFile, &s.Note}
	})
}

// LastListingsFrom gives each entity's newest listing at or before t from one source.
func (s *Store) LastListingsFrom(ctx context.Context, source fact.Source, t time.Time) ([]fact.Listing, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT ` + columnNames(Listings.columns()) + ` FROM listings_in_force
			WHERE source = {source:String} AND at <= {t:DateTime64(3, 'UTC')} ORDER BY entity, at DESC LIMIT 1 BY entity`,
		args: args{"source": string(source), "t": t},
	}, listingFields)
}
