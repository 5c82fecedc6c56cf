package catalog

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// LastListings gives the newest listing at or before t of each record of the sources.
func (s Store) LastListings(ctx context.Context, t time.Time, sources ...fact.Source) (all []fact.Listing, err error) {
	err = s.EachLastListing(ctx, t, sources, func(l fact.Listing) { all = append(all, l) })
	return all, err
}

// EachLastListing is LastListings, for a caller that keeps few of them.
func (s Store) EachLastListing(ctx context.Context, t time.Time, sources []fact.Source, take func(fact.Listing)) error {
	return s.db.Each(ctx, clickhouse.Query{
		SQL: `SELECT entity, at, source, record_id, name, description, url, version, tags, status, details FROM listings_in_force
			WHERE source IN {sources:Array(String)} AND at <= {t:DateTime64(3, 'UTC')}
			ORDER BY entity, source, record_id, at DESC LIMIT 1 BY entity, source, record_id`,
		Args: clickhouse.Args{"t": fact.Moment(t), "sources": clickhouse.Mapped(sources, func(source fact.Source) string { return string(source) })},
	}, func(rows driver.Rows) error {
		var l fact.Listing
		err := rows.Scan((*string)(&l.Entity), &l.At, (*string)(&l.Source), &l.RecordID, &l.Name, &l.Description, &l.URL, &l.Version,
			&l.Tags, (*string)(&l.Status), clickhouse.JSONInto(&l.Details))
		if err == nil {
			take(l)
		}
		return err
	})
}

// WithScoredFacts tells which of the ids have a listing, a reading or a benchmark result.
func (s Store) WithScoredFacts(ctx context.Context, ids []fact.ID) (map[fact.ID]bool, error) {
	hashes, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT DISTINCT entity_hash FROM listing_facts WHERE entity_hash IN scope
			UNION ALL SELECT DISTINCT entity_hash FROM reading_facts WHERE entity_hash IN scope
			UNION ALL SELECT DISTINCT entity_hash FROM benchmark_facts WHERE entity_hash IN scope`,
		Scope: clickhouse.Within(ids),
	}, func(hash *uint64) []any { return []any{hash} })
	byHash := clickhouse.IDsByHash(ids)
	found := map[fact.ID]bool{}
	for _, hash := range hashes {
		found[byHash[hash]] = true
	}
	return found, err
}
