package store

import (
	"context"
	"slices"
	"time"
	"unique"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"assay/internal/entity"
	"assay/internal/fact"
)

const profilesTable, windowsTable, scoresTable = "derived_profiles", "derived_windows", "derived_scores"

var derivedTables = []string{profilesTable, windowsTable, scoresTable}

func texts[Named ~string](values []Named) []string {
	return mapped(values, func(value Named) string { return string(value) })
}

func named[Named ~string](values []string) []Named {
	if len(values) == 0 {
		return nil
	}
	return mapped(values, func(value string) Named { return Named(value) })
}

// shared gives one copy of a value that many entities have, which a filter then finds in the processor's cache.
func shared[Named ~string](value Named) Named { return unique.Make(value).Value() }

func shareAll[Named ~string](values []Named) []Named {
	for i, value := range values {
		values[i] = shared(value)
	}
	return values
}

var idColumn = col("entity", func(e *entity.Entity) string { return string(e.ID) })

var profileColumns = []column[entity.Entity]{
	idColumn,
	col("kind", func(e *entity.Entity) string { return string(e.Kind) }),
	col("absent", func(e *entity.Entity) bool { return e.Absent }),
	col("alias_of", func(e *entity.Entity) string { return string(e.AliasOf) }),
	col("aliases", func(e *entity.Entity) []string { return texts(e.Aliases) }),
	col("name", func(e *entity.Entity) string { return e.Name }),
	col("description", func(e *entity.Entity) string { return e.Description }),
	col("url", func(e *entity.Entity) string { return e.URL }),
	col("version", func(e *entity.Entity) string { return e.Version }),
	col("status", func(e *entity.Entity) string { return string(e.Status) }),
	col("tags", func(e *entity.Entity) []string { return e.Tags }),
	col("provider", func(e *entity.Entity) string { return e.Provider }),
	col("sources", func(e *entity.Entity) []string { return texts(e.Sources) }),
	col("first_seen_at", func(e *entity.Entity) time.Time { return e.FirstSeenAt }),
	col("corrected", func(e *entity.Entity) bool { return e.Corrected }),
	col("search_text", func(e *entity.Entity) string { return e.UnshownText }),
	col("traits", func(e *entity.Entity) string { return quickJSONText(&e.Traits) }),
}

// eachProfile reads rows of profileColumns.
func eachProfile(take func(*entity.Entity)) func(driver.Rows) error {
	var (
		e                entity.Entity
		aliases, sources []string
	)
	fields := []any{
		(*string)(&e.ID), (*string)(&e.Kind), &e.Absent, (*string)(&e.AliasOf), &aliases, &e.Name, &e.Description, &e.URL, &e.Version,
		(*string)(&e.Status), &e.Tags, &e.Provider, &sources, &e.FirstSeenAt, &e.Corrected, &e.UnshownText, jsonInto[entity.Traits]{&e.Traits},
	}
	return func(rows driver.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if e.Kind, e.Status = shared(e.Kind), shared(e.Status); e.Exists() {
			e.Aliases, e.Tags, e.Sources = named[fact.ID](aliases), shareAll(named[string](e.Tags)), shareAll(named[fact.Source](sources))
			e.SetSearchText(e.UnshownText)
			trim(&e.Traits)
			take(new(e))
		} else {
			take(&entity.Entity{ID: e.ID, Kind: e.Kind, Absent: e.Absent, AliasOf: e.AliasOf})
		}
		return nil
	}
}

// trim gives up the spare room in traits that are to be kept. The JSON decoder makes each list ten long at the least.
func trim(traits *entity.Traits) {
	if service := traits.Service; service != nil {
		service.Networks = shareAll(slices.Clone(service.Networks))
		service.OtherPrices = slices.Clone(service.OtherPrices)
	}
	if project := traits.Project; project != nil {
		project.Links = slices.Clone(project.Links)
	}
	if e := traits.Evidence; e != nil {
		e.Matches, e.Unmatched, e.Types, e.Endpoints = slices.Clone(e.Matches), slices.Clone(e.Unmatched), slices.Clone(e.Types), slices.Clone(e.Endpoints)
	}
}

var windowColumns = []column[entity.Entity]{
	col("entity_hash", func(e *entity.Entity) uint64 { return hashOf(e.ID) }),
	col("began_at", func(e *entity.Entity) *time.Time { return e.Window.BeganAt }),
	col("last_checked_at", func(e *entity.Entity) *time.Time { return e.Window.LastCheckedAt }),
	col("health", func(e *entity.Entity) string { return string(e.Window.Health) }),
	col("passed", func(e *entity.Entity) uint32 { return e.Window.Passed }),
	col("failed", func(e *entity.Entity) uint32 { return e.Window.Failed }),
	col("expected", func(e *entity.Entity) *uint32 { return e.Window.Expected }),
	col("missed", func(e *entity.Entity) *uint32 { return e.Window.Missed }),
	col("pass_rate", func(e *entity.Entity) *float64 { return e.Window.PassRate }),
	col("pass_rate_lower_bound", func(e *entity.Entity) *float64 { return e.Window.PassRateLowerBound }),
	col("latency_p50_ms", func(e *entity.Entity) *uint32 { return e.Window.LatencyP50Ms }),
	col("latency_p95_ms", func(e *entity.Entity) *uint32 { return e.Window.LatencyP95Ms }),
	col("check_interval", func(e *entity.Entity) string { return string(e.Window.Interval) }),
	col("rule", func(e *entity.Entity) string { return e.Window.Rule }),
	col("challenge_protocols", func(e *entity.Entity) uint8 { return uint8(e.Window.ChallengeProtocols) }),
	col("valid_challenge_at", func(e *entity.Entity) *time.Time { return e.Window.ValidChallengeAt }),
}

// windowFields is where windowColumns go.
func windowFields(hash *uint64, w *entity.Window) []any {
	return []any{
		hash, &w.BeganAt, &w.LastCheckedAt, (*string)(&w.Health), &w.Passed, &w.Failed, &w.Expected, &w.Missed,
		&w.PassRate, &w.PassRateLowerBound, &w.LatencyP50Ms, &w.LatencyP95Ms, (*string)(&w.Interval), &w.Rule,
		(*uint8)(&w.ChallengeProtocols), &w.ValidChallengeAt,
	}
}

// derivedBlockRows are sent at a time, fewer than of facts because the rows are longer.
const derivedBlockRows = 1024

// writeDerived stores one part of each entity that has it.
func (s *Store) writeDerived(ctx context.Context, table string, g Generation, entities []*entity.Entity, has func(*entity.Entity) bool, columns []column[entity.Entity]) error {
	entities = slices.DeleteFunc(slices.Clone(entities), func(e *entity.Entity) bool { return !has(e) })
	rows := Rows[entity.Entity]{Count: len(entities), At: func(i int) *entity.Entity { return entities[i] }}
	return insertRows(ctx, s, table, rows, derivedBlockRows, slices.Concat([]column[entity.Entity]{
		col("base", func(*entity.Entity) uint64 { return g.Base }),
		col("generation", func(*entity.Entity) uint64 { return g.Number }),
	}, columns))
}

// WriteEntities adds entities to a generation that is not yet published.
func (s *Store) WriteEntities(ctx context.Context, g Generation, entities []*entity.Entity) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return s.writeDerived(ctx, profilesTable, g, entities, func(*entity.Entity) bool { return true }, profileColumns)
	})
	group.Go(func() error { return s.WriteWindows(ctx, g, entities) })
	group.Go(func() error {
		return s.writeDerived(ctx, scoresTable, g, entities, func(e *entity.Entity) bool { return e.Scorecard != nil }, scorecardColumns)
	})
	return group.Wait()
}

// WriteWindows adds only the entities' windows. Their other rows go on standing.
func (s *Store) WriteWindows(ctx context.Context, g Generation, entities []*entity.Entity) error {
	return s.writeDerived(ctx, windowsTable, g, entities, func(e *entity.Entity) bool { return e.Window != nil }, windowColumns)
}
