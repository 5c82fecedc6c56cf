package store

import (
	"context"
	"time"

	"assay/internal/candidate"
	"assay/internal/fact"
)

// RepositorySightings lists what GitHub says of these names, and the repositories that had them before.
func (s *Store) RepositorySightings(ctx context.Context, names []fact.ID) ([]candidate.Sighting, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT source, record, item, candidate, at, facts FROM sightings FINAL
			WHERE source IN {sources:Array(String)} AND record IN {names:Array(String)}`,
		args: args{"sources": texts([]fact.Source{fact.SourceGitHub, candidate.SourceFormerRepository}), "names": texts(names)},
	}, sightingFields)
}

// History is the facts from which an application's profile and score come.
type History struct {
	Listings []fact.Listing
	Readings []fact.Reading
	Results  []fact.BenchmarkResult
}

// HistoryOf lists the facts in force under one id that are dated at or before t.
func (s *Store) HistoryOf(ctx context.Context, id fact.ID, t time.Time) (History, error) {
	from := func(columns, view string) query {
		return scopedAt(`SELECT `+columns+` FROM `+view+` WHERE `+inScopeByThen, []fact.ID{id}, t)
	}
	listings, err := selectAll(ctx, s, from(columnNames(Listings.columns()), Listings.view), listingFields)
	if err != nil {
		return History{}, err
	}
	readings, err := selectAll(ctx, s, from("entity, at, signal, value", Readings.view), func(r *fact.Reading) []any {
		return []any{(*string)(&r.Entity), &r.At, &r.Signal, &r.Value}
	})
	if err != nil {
		return History{}, err
	}
	results, err := selectAll(ctx, s, from(resultColumns, BenchmarkResults.view), resultFields)
	return History{Listings: listings, Readings: readings, Results: results}, err
}
