package store

import (
	"context"
	"time"

	"assay/internal/fact"
)

// ConnectionChecks holds every attempt at an MCP handshake.
var ConnectionChecks = Table[fact.ConnectionCheck]{
	fact: "connection", table: "connection_facts", view: "connection_facts FINAL",
	entity: func(c *fact.ConnectionCheck) fact.ID { return c.Entity },
	at:     func(c *fact.ConnectionCheck) time.Time { return c.At },
	values: []column[fact.ConnectionCheck]{
		col("endpoint", func(c *fact.ConnectionCheck) string { return c.Endpoint }),
		col("version", func(c *fact.ConnectionCheck) string { return c.Version }),
		col("outcome", func(c *fact.ConnectionCheck) string { return string(c.Outcome) }),
		col("reason", func(c *fact.ConnectionCheck) string { return c.Reason }),
		col("status", func(c *fact.ConnectionCheck) uint16 { return c.Status }),
		col("client", func(c *fact.ConnectionCheck) string { return c.Client }),
		col("protocol", func(c *fact.ConnectionCheck) string { return c.Protocol }),
		col("tools", func(c *fact.ConnectionCheck) []string { return c.Tools }),
	},
}

// LastConnectionChecks gives each entity's newest check at or before t, for the given entities or with nil for all.
func (s *Store) LastConnectionChecks(ctx context.Context, ids []fact.ID, t time.Time) ([]fact.ConnectionCheck, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT ` + columnNames(ConnectionChecks.columns()) + ` FROM connection_facts FINAL
			WHERE at <= {t:DateTime64(3, 'UTC')} ` + andInScope(ids) + ` ORDER BY entity_hash, at DESC LIMIT 1 BY entity_hash`,
		args:  args{"t": t},
		scope: unlessNil(ids),
		needs: ConnectionChecks.table,
	}, func(c *fact.ConnectionCheck) []any {
		return []any{(*string)(&c.Entity), &c.At, &c.Endpoint, &c.Version, (*string)(&c.Outcome), &c.Reason, &c.Status, &c.Client, &c.Protocol, &c.Tools}
	})
}

// ListedBy lists the entities that a source has listed by t.
func (s *Store) ListedBy(ctx context.Context, source fact.Source, t time.Time) ([]fact.ID, error) {
	return selectAll(ctx, s, query{
		sql:  `SELECT DISTINCT entity FROM listing_facts WHERE source = {source:String} AND at <= {t:DateTime64(3, 'UTC')} ORDER BY entity`,
		args: args{"source": string(source), "t": t},
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
}
