package generations

import (
	"context"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

const profilesTable, windowsTable, scoresTable = "derived_profiles", "derived_windows", "derived_scores"

var derivedTables = []string{profilesTable, windowsTable, scoresTable}

var idColumn = clickhouse.Col("entity", func(e *entity.Entity) string { return string(e.ID) })

var profileColumns = []clickhouse.Column[entity.Entity]{
	idColumn,
	clickhouse.Col("kind", func(e *entity.Entity) string { return string(e.Kind) }),
	clickhouse.Col("absent", func(e *entity.Entity) bool { return e.Absent }),
	clickhouse.Col("alias_of", func(e *entity.Entity) string { return string(e.AliasOf) }),
	clickhouse.Col("aliases", func(e *entity.Entity) []string { return clickhouse.Texts(e.Aliases) }),
	clickhouse.Col("name", func(e *entity.Entity) string { return e.Name }),
	clickhouse.Col("description", func(e *entity.Entity) string { return e.Description }),
	clickhouse.Col("url", func(e *entity.Entity) string { return e.URL }),
	clickhouse.Col("version", func(e *entity.Entity) string { return e.Version }),
	clickhouse.Col("status", func(e *entity.Entity) string { return string(e.Status) }),
	clickhouse.Col("tags", func(e *entity.Entity) []string { return e.Tags }),
	clickhouse.Col("provider", func(e *entity.Entity) string { return e.Provider }),
	clickhouse.Col("sources", func(e *entity.Entity) []string { return clickhouse.Texts(e.Sources) }),
	clickhouse.Col("first_seen_at", func(e *entity.Entity) time.Time { return e.FirstSeenAt }),
	clickhouse.Col("corrected", func(e *entity.Entity) bool { return e.Corrected }),
	clickhouse.Col("search_text", func(e *entity.Entity) string { return e.UnshownText }),
	clickhouse.Col("traits", func(e *entity.Entity) string { return clickhouse.QuickJSONText(&e.Traits) }),
}

// eachProfile reads rows of profileColumns.
func eachProfile(take func(*entity.Entity)) func(driver.Rows) error {
	var (
		e                entity.Entity
		aliases, sources []string
	)
	fields := []any{
		(*string)(&e.ID), (*string)(&e.Kind), &e.Absent, (*string)(&e.AliasOf), &aliases, &e.Name, &e.Description, &e.URL, &e.Version,
		(*string)(&e.Status), &e.Tags, &e.Provider, &sources, &e.FirstSeenAt, &e.Corrected, &e.UnshownText, clickhouse.JSONInto(&e.Traits),
	}
	return func(rows driver.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if e.Kind, e.Status = clickhouse.Shared(e.Kind), clickhouse.Shared(e.Status); e.Exists() {
			e.Aliases, e.Tags, e.Sources = clickhouse.Named[fact.ID](aliases), clickhouse.ShareAll(clickhouse.Named[string](e.Tags)), clickhouse.ShareAll(clickhouse.Named[fact.Source](sources))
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
		service.Networks = clickhouse.ShareAll(slices.Clone(service.Networks))
		service.OtherPrices = slices.Clone(service.OtherPrices)
	}
	if project := traits.Project; project != nil {
		project.Links = slices.Clone(project.Links)
	}
	if e := traits.Evidence; e != nil {
		e.Matches, e.Unmatched, e.Types, e.Endpoints = slices.Clone(e.Matches), slices.Clone(e.Unmatched), slices.Clone(e.Types), slices.Clone(e.Endpoints)
	}
}

var windowColumns = []clickhouse.Column[entity.Entity]{
	clickhouse.Col("entity_hash", func(e *entity.Entity) uint64 { return clickhouse.HashOf(e.ID) }),
	clickhouse.Col("began_at", func(e *entity.Entity) *time.Time { return e.Window.BeganAt }),
	clickhouse.Col("last_checked_at", func(e *entity.Entity) *time.Time { return e.Window.LastCheckedAt }),
	clickhouse.Col("health", func(e *entity.Entity) string { return string(e.Window.Health) }),
	clickhouse.Col("passed", func(e *entity.Entity) uint32 { return e.Window.Passed }),
	clickhouse.Col("failed", func(e *entity.Entity) uint32 { return e.Window.Failed }),
	clickhouse.Col("expected", func(e *entity.Entity) *uint32 { return e.Window.Expected }),
	clickhouse.Col("missed", func(e *entity.Entity) *uint32 { return e.Window.Missed }),
	clickhouse.Col("pass_rate", func(e *entity.Entity) *float64 { return e.Window.PassRate }),
	clickhouse.Col("pass_rate_lower_bound", func(e *entity.Entity) *float64 { return e.Window.PassRateLowerBound }),
	clickhouse.Col("latency_p50_ms", func(e *entity.Entity) *uint32 { return e.Window.LatencyP50Ms }),
	clickhouse.Col("latency_p95_ms", func(e *entity.Entity) *uint32 { return e.Window.LatencyP95Ms }),
	clickhouse.Col("check_interval", func(e *entity.Entity) string { return string(e.Window.Interval) }),
	clickhouse.Col("rule", func(e *entity.Entity) string { return e.Window.Rule }),
	clickhouse.Col("challenge_protocols", func(e *entity.Entity) uint8 { return uint8(e.Window.ChallengeProtocols) }),
	clickhouse.Col("valid_challenge_at", func(e *entity.Entity) *time.Time { return e.Window.ValidChallengeAt }),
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
func (s Store) writeDerived(ctx context.Context, table string, g Generation, entities []*entity.Entity, has func(*entity.Entity) bool, columns []clickhouse.Column[entity.Entity]) error {
	entities = slices.DeleteFunc(slices.Clone(entities), func(e *entity.Entity) bool { return !has(e) })
	rows := clickhouse.Rows[entity.Entity]{Count: len(entities), At: func(i int) *entity.Entity { return entities[i] }}
	return clickhouse.InsertRows(ctx, s.db, table, rows, derivedBlockRows, slices.Concat([]clickhouse.Column[entity.Entity]{
		clickhouse.Col("base", func(*entity.Entity) uint64 { return g.Base }),
		clickhouse.Col("generation", func(*entity.Entity) uint64 { return g.Number }),
	}, columns))
}

// WriteEntities adds entities to a generation that is not yet published.
func (s Store) WriteEntities(ctx context.Context, g Generation, entities []*entity.Entity) error {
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
func (s Store) WriteWindows(ctx context.Context, g Generation, entities []*entity.Entity) error {
	return s.writeDerived(ctx, windowsTable, g, entities, func(e *entity.Entity) bool { return e.Window != nil }, windowColumns)
}
