package facts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Presences holds the standing of services in the x402 lists.
var Presences = Table[fact.Presence]{
	FactType: "presence", RawTable: "presence_facts", InForce: "presence_facts FINAL",
	entity: func(p *fact.Presence) fact.ID { return p.Entity },
	at:     func(p *fact.Presence) time.Time { return p.At },
	keys:   []clickhouse.Column[fact.Presence]{clickhouse.Col("source", func(p *fact.Presence) string { return string(p.Source) })},
	values: []clickhouse.Column[fact.Presence]{
		clickhouse.Col("last_seen_at", func(p *fact.Presence) *time.Time { return p.LastSeenAt }),
		clickhouse.Col("calls", func(p *fact.Presence) *uint32 { return p.Calls }),
		clickhouse.Col("payers", func(p *fact.Presence) *uint32 { return p.Payers }),
	},
}

// PresencesAt gives each list's newest word on each service.
func (s Store) PresencesAt(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID][]fact.Presence, error) {
	q := ScopedAt(`SELECT `+clickhouse.ColumnNames(Presences.Columns())+` FROM presence_facts FINAL
		WHERE `+InScopeByThen+` ORDER BY at DESC LIMIT 1 BY entity_hash, source`, ids, t)
	rows, err := clickhouse.SelectAll(ctx, s.db, q, func(p *fact.Presence) []any {
		return []any{(*string)(&p.Entity), &p.At, (*string)(&p.Source), &p.LastSeenAt, &p.Calls, &p.Payers}
	})
	return byEntity(rows, Presences.entity), err
}

// MarkSeen notes that a list had the services.
func (s Store) MarkSeen(ctx context.Context, source fact.Source, ids []fact.ID, at time.Time) error {
	return clickhouse.Insert(ctx, s.db, "list_sightings", ids, []clickhouse.Column[fact.ID]{
		clickhouse.Col("entity_hash", func(id *fact.ID) uint64 { return clickhouse.HashOf(*id) }),
		clickhouse.Col("source", func(*fact.ID) string { return string(source) }),
		clickhouse.Col("seen_at", func(*fact.ID) time.Time { return at }),
	})
}

// MarkUnseen records as gone from a list the services that it had, and that a complete pass did not find.
func (s Store) MarkUnseen(ctx context.Context, source fact.Source, passStart, now time.Time) error {
	gone, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT entity, toNullable(seen_at) FROM (
				SELECT entity_hash, entity, last_seen_at FROM presence_facts FINAL WHERE source = {source:String} ORDER BY at DESC LIMIT 1 BY entity_hash
			) AS p JOIN (
				SELECT entity_hash, seen_at FROM list_sightings FINAL WHERE source = {source:String} AND seen_at < {start:DateTime64(3, 'UTC')}
			) AS s USING entity_hash
			WHERE last_seen_at IS NULL`,
		Args: clickhouse.Args{"source": string(source), "start": passStart},
	}, func(p *fact.Presence) []any {
		p.Source, p.At = source, now
		return []any{(*string)(&p.Entity), &p.LastSeenAt}
	})
	if err != nil {
		return err
	}
	return Presences.Insert(ctx, s.db, gone)
}
