package facts

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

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

// GapOf is SQL for the first of the times in the parameter `negated_times` that is at or after `at`.
// Keeping the newest fact of each gap leaves exactly those in force at each of the times.
const GapOf = `roundDown(-toUnixTimestamp64Milli(at), {negated_times:Array(Int64)})`

// GapArgs takes times in rising order.
func GapArgs(times []time.Time) clickhouse.Args {
	negated := make([]int64, len(times))
	for i, t := range times {
		negated[len(times)-1-i] = -t.UnixMilli()
	}
	return clickhouse.Args{"negated_times": negated, "last": times[len(times)-1]}
}

// ListingsAt lists each record's listing in force at each of the times, which must rise. An entity's come newest first.
// An imported one has the fields that it omits filled in.
func (s Store) ListingsAt(ctx context.Context, ids []fact.ID, times ...time.Time) ([]fact.Listing, error) {
	var (
		hash           uint64
		l              fact.Listing
		texts, lengths string
	)
	listings, byHash := make([]fact.Listing, 0, len(ids)), clickhouse.IDsByHash(ids)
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
			text, texts, lengths = texts[:length], texts[length:], lengths[4:]
			return text
		}
		l.Entity, l.Source, l.Status = byHash[hash], clickhouse.Shared(fact.Source(next())), clickhouse.Shared(fact.Status(next()))
		l.RecordID, l.Name, l.Description, l.URL, l.Version = next(), next(), next(), next(), next()
		for l.Tags = make([]string, 0, len(lengths)/4); lengths != ""; {
			l.Tags = append(l.Tags, clickhouse.Shared(next()))
		}
		listings = append(listings, l)
		return nil
	})
	return completeListings(listings, times), err
}

// ListingFields is where Listings.columns() go.
func ListingFields(l *fact.Listing) []any {
	return []any{
		(*string)(&l.Entity), &l.At, (*string)(&l.Source), &l.RecordID, &l.Name, &l.Description, &l.SearchText,
		&l.URL, &l.Version, &l.Tags, (*string)(&l.Status), clickhouse.JSONInto(&l.Details),
	}
}
