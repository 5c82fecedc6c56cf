package facts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Aliases holds the ids that became another name of an entity.
var Aliases = Table[fact.Alias]{
	FactType: "alias", RawTable: "alias_facts", InForce: "aliases_in_force",
	entity: func(a *fact.Alias) fact.ID { return a.Entity },
	at:     func(a *fact.Alias) time.Time { return a.At },
	values: []clickhouse.Column[fact.Alias]{
		clickhouse.Col("target", func(a *fact.Alias) string { return string(a.Target) }),
		clickhouse.Col("reason", func(a *fact.Alias) string { return a.Reason }),
	},
}

// AliasesAt lists each id's newest alias fact at or before t, oldest first.
func (s Store) AliasesAt(ctx context.Context, t time.Time) ([]fact.Alias, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT * FROM (
				SELECT entity, at, target, reason FROM aliases_in_force WHERE at <= {t:DateTime64(3, 'UTC')} ORDER BY at DESC LIMIT 1 BY entity_hash)
			ORDER BY at, entity`,
		Args: clickhouse.Args{"t": t},
	}, func(a *fact.Alias) []any { return []any{(*string)(&a.Entity), &a.At, (*string)(&a.Target), &a.Reason} })
}

// AliasDates lists in rising order the dates of the aliases in (after, until].
func (s Store) AliasDates(ctx context.Context, after, until time.Time) ([]time.Time, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL:  `SELECT DISTINCT at FROM alias_facts WHERE at > {after:DateTime64(3, 'UTC')} AND at <= {until:DateTime64(3, 'UTC')} ORDER BY at`,
		Args: clickhouse.Args{"after": after, "until": until},
	}, func(at *time.Time) []any { return []any{at} })
}
