package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"
	"unique"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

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

var profileColumns = []column[entity.Entity]{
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
	col("search_text", func(e *entity.Entity) string { return e.SearchText }),
	col("traits", func(e *entity.Entity) string { return jsonText(e.Traits) }),
}

// scanProfile reads the id and then profileColumns.
func scanProfile(rows driver.Rows) (*entity.Entity, error) {
	var (
		e                      entity.Entity
		aliases, tags, sources []string
		traits                 string
	)
	err := rows.Scan((*string)(&e.ID), (*string)(&e.Kind), &e.Absent, (*string)(&e.AliasOf), &aliases, &e.Name, &e.Description, &e.URL,
		&e.Version, (*string)(&e.Status), &tags, &e.Provider, &sources, &e.FirstSeenAt, &e.Corrected, &e.SearchText, &traits)
	if err != nil {
		return nil, err
	}
	if !e.Exists() {
		return &entity.Entity{ID: e.ID, Kind: e.Kind, Absent: e.Absent, AliasOf: e.AliasOf}, nil
	}
	e.Aliases, e.Tags, e.Sources = named[fact.ID](aliases), named[string](mapped(tags, shared)), named[fact.Source](sources)
	e.Kind, e.Status = shared(e.Kind), shared(e.Status)
	return &e, json.Unmarshal([]byte(traits), &e.Traits)
}

var windowColumns = []column[entity.Window]{
	col("began_at", func(w *entity.Window) *time.Time { return w.BeganAt }),
	col("last_checked_at", func(w *entity.Window) *time.Time { return w.LastCheckedAt }),
	col("health", func(w *entity.Window) string { return string(w.Health) }),
	col("passed", func(w *entity.Window) uint32 { return w.Passed }),
	col("failed", func(w *entity.Window) uint32 { return w.Failed }),
	col("expected", func(w *entity.Window) *uint32 { return w.Expected }),
	col("missed", func(w *entity.Window) *uint32 { return w.Missed }),
	col("pass_rate", func(w *entity.Window) *float64 { return w.PassRate }),
	col("pass_rate_lower_bound", func(w *entity.Window) *float64 { return w.PassRateLowerBound }),
	col("latency_p50_ms", func(w *entity.Window) *uint32 { return w.LatencyP50Ms }),
	col("latency_p95_ms", func(w *entity.Window) *uint32 { return w.LatencyP95Ms }),
	col("check_interval", func(w *entity.Window) string { return string(w.Interval) }),
	col("rule", func(w *entity.Window) string { return w.Rule }),
	col("challenge_protocols", func(w *entity.Window) uint8 { return uint8(w.ChallengeProtocols) }),
	col("valid_challenge_at", func(w *entity.Window) *time.Time { return w.ValidChallengeAt }),
}

// windowFields is where windowColumns go.
func windowFields(w *entity.Window) []any {
	return []any{
		&w.BeganAt, &w.LastCheckedAt, (*string)(&w.Health), &w.Passed, &w.Failed, &w.Expected, &w.Missed,
		&w.PassRate, &w.PassRateLowerBound, &w.LatencyP50Ms, &w.LatencyP95Ms, (*string)(&w.Interval), &w.Rule,
		(*uint8)(&w.ChallengeProtocols), &w.ValidChallengeAt,
	}
}

// writeDerived stores one part of each entity that has it.
func writeDerived[Part any](ctx context.Context, s *Store, table string, g Generation, entities []*entity.Entity, key column[*entity.Entity],
	partOf func(*entity.Entity) *Part, columns []column[Part],
) error {
	type row = *entity.Entity
	all := []column[row]{
		col("base", func(*row) uint64 { return g.Base }),
		col("generation", func(*row) uint64 { return g.Number }),
		key,
	}
	entities = slices.DeleteFunc(slices.Clone(entities), func(e row) bool { return partOf(e) == nil })
	parts := mapped(entities, func(e row) Part { return *partOf(e) })
	for _, c := range columns {
		all = append(all, column[row]{name: c.name, cells: func([]row, any) any { return c.cells(parts, nil) }})
	}
	return insert(ctx, s, table, entities, all)
}

// WriteEntities adds entities to a generation that is not yet published.
func (s *Store) WriteEntities(ctx context.Context, g Generation, entities []*entity.Entity) error {
	id := col("entity", func(e **entity.Entity) string { return string((*e).ID) })
	if err := writeDerived(ctx, s, profilesTable, g, entities, id, func(e *entity.Entity) *entity.Entity { return e }, profileColumns); err != nil {
		return err
	}
	if err := s.WriteWindows(ctx, g, entities); err != nil {
		return err
	}
	return writeDerived(ctx, s, scoresTable, g, entities, id, func(e *entity.Entity) *entity.Scorecard { return e.Scorecard }, scorecardColumns)
}

// WriteWindows adds only the entities' windows. Their other rows go on standing.
func (s *Store) WriteWindows(ctx context.Context, g Generation, entities []*entity.Entity) error {
	hash := col("entity_hash", func(e **entity.Entity) uint64 { return hashOf((*e).ID) })
	return writeDerived(ctx, s, windowsTable, g, entities, hash, func(e *entity.Entity) *entity.Window { return e.Window }, windowColumns)
}
