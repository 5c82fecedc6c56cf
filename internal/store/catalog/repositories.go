package catalog

import (
	"context"
	"time"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

// RepositorySightings lists what GitHub says of these names, and the repositories that had them before.
func (s Store) RepositorySightings(ctx context.Context, names []fact.ID) ([]candidate.Sighting, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT source, record, item, candidate, at, facts FROM sightings FINAL
			WHERE source IN {sources:Array(String)} AND record IN {names:Array(String)}`,
		Args: clickhouse.Args{"sources": clickhouse.Texts([]fact.Source{fact.SourceGitHub, candidate.SourceFormerRepository}), "names": clickhouse.Texts(names)},
	}, sightingFields)
}

// History is the facts from which an application's profile and score come.
type History struct {
	Listings []fact.Listing
	Readings []fact.Reading
	Results  []fact.BenchmarkResult
}

// HistoryOf lists the facts in force under one id that are dated at or before t.
func (s Store) HistoryOf(ctx context.Context, id fact.ID, t time.Time) (History, error) {
	from := func(columns, view string) clickhouse.Query {
		return facts.ScopedAt(`SELECT `+columns+` FROM `+view+` WHERE `+facts.InScopeByThen, []fact.ID{id}, t)
	}
	listings, err := clickhouse.SelectAll(ctx, s.db, from(clickhouse.ColumnNames(facts.Listings.Columns()), facts.Listings.InForce), facts.ListingFields)
	if err != nil {
		return History{}, err
	}
	readings, err := clickhouse.SelectAll(ctx, s.db, from("entity, at, signal, value", facts.Readings.InForce), func(r *fact.Reading) []any {
		return []any{(*string)(&r.Entity), &r.At, &r.Signal, &r.Value}
	})
	if err != nil {
		return History{}, err
	}
	results, err := clickhouse.SelectAll(ctx, s.db, from(resultColumns, facts.BenchmarkResults.InForce), resultFields)
	return History{Listings: listings, Readings: readings, Results: results}, err
}
