package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/fact"
)

// Sighting says that an id has facts.
type Sighting struct {
	Entity    fact.ID
	FirstAt   time.Time
	Corrected bool
}

// AllSightings lists every id with a fact at or before t, in the order in which their facts lie on disk.
func (s *Store) AllSightings(ctx context.Context, t time.Time) ([]Sighting, error) {
	return s.sightings(ctx, t, "true", nil)
}

// Sightings lists those of the ids that have a fact at or before t.
func (s *Store) Sightings(ctx context.Context, ids []fact.ID, t time.Time) ([]Sighting, error) {
	return s.sightings(ctx, t, "entity_hash IN scope", within(ids))
}

// ScoredSightings lists the ids with a reading, benchmark result or alias at or before t.
func (s *Store) ScoredSightings(ctx context.Context, t time.Time) ([]Sighting, error) {
	sightings, err := s.sightings(ctx, t, "true", nil, Readings.fact, BenchmarkResults.fact, Aliases.fact)
	return slices.DeleteFunc(sightings, func(s Sighting) bool { return !s.Entity.Kind().Scored() }), err
}

func (s *Store) sightings(ctx context.Context, t time.Time, which string, scope []fact.ID, onlyFacts ...string) ([]Sighting, error) {
	const byThen = `at <= {t:DateTime64(3, 'UTC')}`
	return selectAll(ctx, s, query{
		sql: `SELECT any(entity), min(at), toBool(entity_hash IN (SELECT entity_hash FROM correction_facts WHERE ` + byThen + `))
			FROM (` + overWatched(func(w watchedTable) string {
			if w.sightings == "" || onlyFacts != nil && !slices.Contains(onlyFacts, w.fact) {
				return ""
			}
			return `SELECT entity_hash, entity, at FROM ` + w.sightings + ` WHERE ` + byThen + ` AND ` + which
		}) + `) GROUP BY entity_hash ORDER BY entity_hash`,
		args:  args{"t": t},
		scope: scope,
	}, func(s *Sighting) []any { return []any{(*string)(&s.Entity), &s.FirstAt, &s.Corrected} })
}

// AliasesAt lists each id's newest alias fact at or before t, oldest first.
func (s *Store) AliasesAt(ctx context.Context, t time.Time) ([]fact.Alias, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT * FROM (
				SELECT entity, at, target, reason FROM aliases_in_force WHERE at <= {t:DateTime64(3, 'UTC')} ORDER BY at DESC LIMIT 1 BY entity_hash)
			ORDER BY at, entity`,
		args: args{"t": t},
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

// ListingsAt lists, newest first, each record's listing in force at each of the times, which must rise.
func (s *Store) ListingsAt(ctx context.Context, ids []fact.ID, times ...time.Time) ([]fact.Listing, error) {
	var listings []fact.Listing
	err := s.each(ctx, query{
		sql: `SELECT ` + columnNames(Listings.columns()) + ` FROM listings_in_force
			WHERE entity_hash IN scope AND at <= {last:DateTime64(3, 'UTC')}
			ORDER BY at DESC, source, record_id LIMIT 1 BY entity_hash, source, record_id, ` + gapOf,
		args:  gapArgs(times),
		scope: within(ids),
	}, func(rows driver.Rows) error {
		listing, err := scanListing(rows)
		listings = append(listings, listing)
		return err
	})
	return listings, err
}

// scanListing reads Listings.columns().
func scanListing(rows driver.Rows) (fact.Listing, error) {
	var l fact.Listing
	var details string
	err := rows.Scan((*string)(&l.Entity), &l.At, (*string)(&l.Source), &l.RecordID, &l.Name, &l.Description, &l.SearchText,
		&l.URL, &l.Version, &l.Tags, (*string)(&l.Status), &details)
	if err != nil {
		return l, err
	}
	err = json.Unmarshal([]byte(details), &l.Details)
	return l, err
}
