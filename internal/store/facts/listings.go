package facts

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Listings holds what each source says of an entity.
var Listings = Table[fact.Listing]{
	FactType: "listing", RawTable: "listing_facts", InForce: "listings_in_force",
	entity: func(l *fact.Listing) fact.ID { return l.Entity },
	at:     func(l *fact.Listing) time.Time { return l.At },
	keys: []clickhouse.Column[fact.Listing]{
		clickhouse.Col("source", func(l *fact.Listing) string { return string(l.Source) }),
		clickhouse.Col("record_id", func(l *fact.Listing) string { return l.RecordID }),
	},
	values: []clickhouse.Column[fact.Listing]{
		clickhouse.Col("name", func(l *fact.Listing) string { return l.Name }),
		clickhouse.Col("description", func(l *fact.Listing) string { return l.Description }),
		clickhouse.Col("search_text", func(l *fact.Listing) string { return l.SearchText }),
		clickhouse.Col("url", func(l *fact.Listing) string { return l.URL }),
		clickhouse.Col("version", func(l *fact.Listing) string { return l.Version }),
		clickhouse.Col("tags", func(l *fact.Listing) []string { return l.Tags }),
		clickhouse.Col("status", func(l *fact.Listing) string { return string(l.Status) }),
		clickhouse.Col("details", func(l *fact.Listing) string { return clickhouse.JSONText(l.Details) }),
	},
}

// ListingsAt lists each record's listing in force at each of the times, which must rise. An entity's come newest first.
// An imported one has the fields that it omits filled in.
func (s Store) ListingsAt(ctx context.Context, ids []fact.ID, times ...time.Time) ([]fact.Listing, error) {
	var (
		hash           uint64
		l              fact.Listing
		texts, lengths string
	)
	listings := make([]fact.Listing, 0, len(ids))
	byHash := clickhouse.IDsByHash(ids)
	fields := []any{&hash, &l.At, &texts, &lengths, &l.SearchText, clickhouse.JSONInto(&l.Details)}
	err := Listings.EachInForce(ctx, s.db, clickhouse.Query{
		// The short texts come end to end, because the driver allocates twice for each string, and reads arrays by reflection.
		SQL: `WITH arrayConcat([toString(source), toString(status), record_id, name, description, url, version], tags) AS texts
			SELECT entity_hash, at, arrayStringConcat(texts), reinterpretAsString(arrayMap(text -> toUInt32(length(text)), texts)),
				search_text, details
			FROM listings_in_force WHERE entity_hash IN scope AND at <= {last:DateTime64(3, 'UTC')}
			ORDER BY entity_hash, at DESC, source, record_id LIMIT 1 BY entity_hash, source, record_id, ` + omissions + `, ` + GapOf + clickhouse.InBulk,
		Args:  GapArgs(times),
		Scope: clickhouse.Within(ids),
	}, func(rows driver.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if len(lengths)%4 != 0 {
			return clickhouse.ErrCutShort
		}
		next := func() (text string) {
			length := clickhouse.Uint32In(lengths)
			text = texts[:length]
			texts = texts[length:]
			lengths = lengths[4:]
			return text
		}
		l.Entity = byHash[hash]
		l.Source = clickhouse.Shared(fact.Source(next()))
		l.Status = clickhouse.Shared(fact.Status(next()))
		l.RecordID = next()
		l.Name = next()
		l.Description = next()
		l.URL = next()
		l.Version = next()
		for l.Tags = make([]string, 0, len(lengths)/4); lengths != ""; {
			l.Tags = append(l.Tags, clickhouse.Shared(next()))
		}
		listings = append(listings, l)
		return nil
	})
	return completeListings(listings, times), err
}

// ListingFields is where Listings.Columns() go.
func ListingFields(l *fact.Listing) []any {
	return []any{
		(*string)(&l.Entity), &l.At, (*string)(&l.Source), &l.RecordID, &l.Name, &l.Description, &l.SearchText,
		&l.URL, &l.Version, &l.Tags, (*string)(&l.Status), clickhouse.JSONInto(&l.Details),
	}
}

// ListedBy lists the entities that a source has listed by t.
func (s Store) ListedBy(ctx context.Context, source fact.Source, t time.Time) ([]fact.ID, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL:  `SELECT DISTINCT entity FROM listing_facts WHERE source = {source:String} AND at <= {t:DateTime64(3, 'UTC')} ORDER BY entity`,
		Args: clickhouse.Args{"source": string(source), "t": t},
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
}

// LastListingsFrom gives each entity's newest listing at or before t from one source.
func (s Store) LastListingsFrom(ctx context.Context, source fact.Source, t time.Time) ([]fact.Listing, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(Listings.Columns()) + ` FROM listings_in_force
			WHERE source = {source:String} AND at <= {t:DateTime64(3, 'UTC')} ORDER BY entity, at DESC LIMIT 1 BY entity`,
		Args: clickhouse.Args{"source": string(source), "t": t},
	}, ListingFields)
}

// ListedServices lists the services that have a listing, in the order in which their facts lie on disk.
func (s Store) ListedServices(ctx context.Context) ([]fact.ID, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT any(entity) FROM listing_facts WHERE match(entity, '^(mcp|x402|service):') GROUP BY entity_hash ORDER BY entity_hash`,
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
}
