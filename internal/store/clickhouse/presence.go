package clickhouse

import (
	"context"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
)

func presencePrefix(database string) string { return "assay-serving/" + database + "/" }

// BePresent shows a token to PresentTokens for half a second. It is the id of a running query,
// so it costs no write, and does not outlast its process.
func (db *DB) BePresent(ctx context.Context, token string) error {
	return db.conn.Exec(clickhouse.Context(ctx, clickhouse.WithQueryID(presencePrefix(db.database)+token)), `SELECT sleep(0.5)`)
}

// PresentTokens lists those of the processes that work on the DSN's database. It neither opens nor migrates that.
func PresentTokens(ctx context.Context, dsn string) (tokens []string, err error) {
	options, _, err := connectionOptions(dsn)
	if err != nil {
		return nil, err
	}
	err = onServer(*options, func(s server) error {
		prefix := presencePrefix(s.database)
		ids, err := SelectAll(ctx, s.DB, Query{
			SQL:  `SELECT query_id FROM system.processes WHERE user = currentUser() AND startsWith(query_id, {prefix:String})`,
			Args: Args{"prefix": prefix},
		}, func(id *string) []any { return []any{id} })
		tokens = Mapped(ids, func(id string) string { return strings.TrimPrefix(id, prefix) })
		return err
	})
	return tokens, err
}
