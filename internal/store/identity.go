package store

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/fact"
)

// AliasesAt lists each id's newest alias fact at or before t, oldest first.
func (s *Store) AliasesAt(ctx context.Context, t time.Time) ([]fact.Alias, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT * FROM (
				SELECT entity, at, target, reason FROM aliases_in_force WHERE at <= {t:DateTime64(3, 'UTC')} ORDER BY at DESC LIMIT 1 BY entity_hash)
			ORDER BY at, entity`,
		args: args{"t": t}, needs: Aliases.table,
	}, func(a *fact.Alias) []any { return []any{(*string)(&a.Entity), &a.At, (*string)(&a.Target), &a.Reason} })
}

// AliasDates lists in rising order the dates of the aliases in (after, until].
func (s *Store) AliasDates(ctx context.Context, after, until time.Time) ([]time.Time, error) {
	return selectAll(ctx, s, query{
		sql:  `SELECT DISTINCT at FROM alias_facts WHERE at > {after:DateTime64(3, 'UTC')} AND at <= {until:DateTime64(3, 'UTC')} ORDER BY at`,
		args: args{"after": after, "until": until},
	}, func(at *time.Time) []any { return []any{at} })
}

// gapOf is SQL for the first of the times in the parameter `negated_times` that is at or after `at`.
// Keeping the newest fact of each gap leaves exactly those in force at each of the times.
const gapOf = `roundDown(-toUnixTimestamp64Milli(at), {negated_times:Array(Int64)})`

// gapArgs takes times in rising order.
func gapArgs(times []time.Time) args {
	negated := make([]int64, len(times))
	for i, t := range times {
		negated[len(times)-1-i] = -t.UnixMilli()
	}
	return args{"negated_times": negated, "last": times[len(times)-1]}
}

// ListingsAt lists each record's listing in force at each of the times, which must rise. An entity's come newest first.
// An imported one has the fields that it omits filled in.
func (s *Store) ListingsAt(ctx context.Context, ids []fact.ID, times ...time.Time) ([]fact.Listing, error) {
	var (
		hash           uint64
		l              fact.Listing
		texts, lengths string
	)
	listings, byHash := make([]fact.Listing, 0, len(ids)), idsByHash(ids)
	fields := []any{&hash, &l.At, &texts, &lengths, &l.SearchText, jsonInto[fact.ListingDetails]{&l.Details}}
	err := Listings.eachInForce(ctx, s, query{
		// The short texts come end to end, because the driver allocates twice for each string, and reads arrays by reflection.
		sql: `WITH arrayConcat([toString(source), toString(status), record_id, name, description, url, version], tags) AS texts
			SELECT entity_hash, at, ` + roomy("arrayStringConcat(texts)", min(len(ids), bulkRows), 200) + `, reinterpretAsString(arrayMap(text -> toUInt32(length(text)), texts)),
				search_text, ` + roomy("details", min(len(ids), bulkRows), 220) + `
			FROM listings_in_force WHERE entity_hash IN scope AND at <= {last:DateTime64(3, 'UTC')}
			ORDER BY entity_hash, at DESC, source, record_id LIMIT 1 BY entity_hash, source, record_id, ` + omissions + `, ` + gapOf + inBulk,
		args:  gapArgs(times),
		scope: within(ids),
	}, func(rows driver.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if len(lengths)%4 != 0 {
			return errCutShort
		}
		next := func() (text string) {
			length := uint32In(lengths)
			text, texts, lengths = texts[:length], texts[length:], lengths[4:]
			return text
		}
		l.Entity, l.Source, l.Status = byHash[hash], shared(fact.Source(next())), shared(fact.Status(next()))
		l.RecordID, l.Name, l.Description, l.URL, l.Version = next(), next(), next(), next(), next()
		for l.Tags = make([]string, 0, len(lengths)/4); lengths != ""; {
			l.Tags = append(l.Tags, shared(next()))
		}
		listings = append(listings, l)
		return nil
	})
	return completeListings(listings, times), err
}

// listingFields is where Listings.columns() go.
func listingFields(l *fact.Listing) []any {
	return []any{
		(*string)(&l.Entity), &l.At, (*string)(&l.Source), &l.RecordID, &l.Name, &l.Description, &l.SearchText,
		&l.URL, &l.Version, &l.Tags, (*string)(&l.Status), jsonInto[fact.ListingDetails]{&l.Details},
	}
}
