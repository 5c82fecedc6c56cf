package facts

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Terms holds what valid payment challenges asked for.
var Terms = Table[fact.Terms]{
	FactType: "terms", RawTable: "terms_facts", InForce: "terms_facts FINAL",
	entity: func(t *fact.Terms) fact.ID { return t.Entity },
	at:     func(t *fact.Terms) time.Time { return t.At },
	values: []clickhouse.Column[fact.Terms]{
		clickhouse.Col("x402_version", func(t *fact.Terms) uint8 { return t.Version }),
		clickhouse.Col("offers", func(t *fact.Terms) string { return clickhouse.JSONText(t.Offers) }),
		clickhouse.Col("changes", func(t *fact.Terms) []string { return clickhouse.Texts(t.Changes) }),
	},
}

// TermsHistory lists each service's newest terms at or before t, newest first.
func (s Store) TermsHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]fact.Terms, error) {
	q := ScopedAt(`SELECT `+clickhouse.ColumnNames(Terms.Columns())+` FROM terms_facts FINAL
		WHERE `+InScopeByThen+` ORDER BY at DESC LIMIT {limit:UInt32} BY entity_hash`, ids, t)
	q.Args["limit"] = perEntity
	history := map[fact.ID][]fact.Terms{}
	err := s.db.Each(ctx, q, func(rows driver.Rows) error {
		var terms fact.Terms
		var changes []string
		err := rows.Scan((*string)(&terms.Entity), &terms.At, &terms.Version, clickhouse.JSONInto(&terms.Offers), &changes)
		terms.Changes = clickhouse.Named[fact.TermsChange](changes)
		history[terms.Entity] = append(history[terms.Entity], terms)
		return err
	})
	return history, err
}

// TrackedTerms is a service's newest terms, with how long they have been tracked and how often they changed.
type TrackedTerms struct {
	At, Since time.Time
	Offers    []fact.Offer
	Changes   uint32
}

// TermsAt gives the terms in force at t, and counts the changes after since.
func (s Store) TermsAt(ctx context.Context, ids []fact.ID, since, t time.Time) (map[fact.ID]*TrackedTerms, error) {
	q := ScopedAt(`SELECT entity_hash, max(at), min(at), argMax(offers, at),
		toUInt32(countIf(notEmpty(changes) AND at > {since:DateTime64(3, 'UTC')}))
		FROM terms_facts FINAL WHERE `+InScopeByThen+` GROUP BY entity_hash`+clickhouse.InBatchOrder, ids, t)
	q.Args["since"] = since
	var (
		hash  uint64
		terms TrackedTerms
	)
	tracked := make(map[fact.ID]*TrackedTerms, len(ids))
	byHash := clickhouse.IDsByHash(ids)
	fields := []any{&hash, &terms.At, &terms.Since, clickhouse.JSONInto(&terms.Offers), &terms.Changes}
	err := s.db.EachOnShards(ctx, q, func(rows driver.Rows) error {
		err := rows.Scan(fields...)
		tracked[byHash[hash]] = new(terms)
		return err
	})
	return tracked, err
}
