package facts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/statement"
	"assay/internal/store/clickhouse"
)

// Statements holds the history of what operators state.
var Statements = Table[fact.Statement]{
	FactType: "statement", RawTable: "statement_facts", InForce: "statement_facts FINAL",
	entity: func(s *fact.Statement) fact.ID { return s.Entity },
	at:     func(s *fact.Statement) time.Time { return s.At },
	keys:   []clickhouse.Column[fact.Statement]{clickhouse.Col("topic", func(s *fact.Statement) string { return string(s.Topic) })},
	values: []clickhouse.Column[fact.Statement]{
		clickhouse.Col("state", func(s *fact.Statement) string { return string(s.State) }),
		clickhouse.Col("stated", func(s *fact.Statement) []string { return s.Values }),
		clickhouse.Col("url", func(s *fact.Statement) string { return s.URL }),
		clickhouse.Col("quote", func(s *fact.Statement) string { return s.Quote }),
		clickhouse.Col("from_file", func(s *fact.Statement) bool { return s.FromFile }),
		clickhouse.Col("note", func(s *fact.Statement) string { return s.Note }),
		clickhouse.Col("automated", func(s *fact.Statement) bool { return s.Automated }),
	},
}

// StatementHistory lists, newest first, every step at or before t, for the given entities or with nil for all.
func (s Store) StatementHistory(ctx context.Context, ids []fact.ID, t time.Time) ([]fact.Statement, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(Statements.Columns()) + ` FROM statement_facts FINAL
			WHERE at <= {t:DateTime64(3, 'UTC')} ` + AndInScope(ids) + ` ORDER BY at DESC, topic`,
		Args:  clickhouse.Args{"t": t},
		Scope: clickhouse.UnlessNil(ids),
	}, func(s *fact.Statement) []any {
		return []any{(*string)(&s.Entity), &s.At, (*string)(&s.Topic), (*string)(&s.State), &s.Values, &s.URL, &s.Quote, &s.FromFile, &s.Note, &s.Automated}
	})
}

// StatementHistories is StatementHistory by entity.
func (s Store) StatementHistories(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID]statement.History, error) {
	steps, err := s.StatementHistory(ctx, ids, t)
	return statement.ByEntity(steps), err
}
