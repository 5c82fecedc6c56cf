package facts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// ConnectionChecks holds every attempt at an MCP handshake.
var ConnectionChecks = Table[fact.ConnectionCheck]{
	FactType: "connection", RawTable: "connection_facts", InForce: "connection_facts FINAL",
	entity: func(c *fact.ConnectionCheck) fact.ID { return c.Entity },
	at:     func(c *fact.ConnectionCheck) time.Time { return c.At },
	values: []clickhouse.Column[fact.ConnectionCheck]{
		clickhouse.Col("endpoint", func(c *fact.ConnectionCheck) string { return c.Endpoint }),
		clickhouse.Col("version", func(c *fact.ConnectionCheck) string { return c.Version }),
		clickhouse.Col("outcome", func(c *fact.ConnectionCheck) string { return string(c.Outcome) }),
		clickhouse.Col("reason", func(c *fact.ConnectionCheck) string { return c.Reason }),
		clickhouse.Col("status", func(c *fact.ConnectionCheck) uint16 { return c.Status }),
		clickhouse.Col("client", func(c *fact.ConnectionCheck) string { return c.Client }),
		clickhouse.Col("protocol", func(c *fact.ConnectionCheck) string { return c.Protocol }),
		clickhouse.Col("tools", func(c *fact.ConnectionCheck) []string { return c.Tools }),
	},
}

// LastConnectionChecks gives each entity's newest check at or before t, for the given entities or with nil for all.
func (s Store) LastConnectionChecks(ctx context.Context, ids []fact.ID, t time.Time) ([]fact.ConnectionCheck, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(ConnectionChecks.Columns()) + ` FROM connection_facts FINAL
			WHERE at <= {t:DateTime64(3, 'UTC')} ` + AndInScope(ids) + ` ORDER BY entity_hash, at DESC LIMIT 1 BY entity_hash`,
		Args:  clickhouse.Args{"t": t},
		Scope: clickhouse.UnlessNil(ids),
	}, func(c *fact.ConnectionCheck) []any {
		return []any{(*string)(&c.Entity), &c.At, &c.Endpoint, &c.Version, (*string)(&c.Outcome), &c.Reason, &c.Status, &c.Client, &c.Protocol, &c.Tools}
	})
}
