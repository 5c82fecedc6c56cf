package facts

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
	"assay/internal/store/clickhouse"
)

// ToolListings holds the tools that MCP servers listed. Storing a listing stores its definitions first.
var ToolListings = Table[tool.Listing]{
	FactType: "tools", RawTable: "tool_listing_facts", InForce: "tool_listings_in_force",
	entity: func(l *tool.Listing) fact.ID { return l.Entity },
	at:     func(l *tool.Listing) time.Time { return l.At },
	values: []clickhouse.Column[tool.Listing]{
		clickhouse.Col("source", func(l *tool.Listing) string { return string(l.Source) }),
		clickhouse.Col("version", func(l *tool.Listing) string { return l.Version }),
		clickhouse.Col("unstable", func(l *tool.Listing) bool { return l.Unstable }),
		clickhouse.Col("digest", func(l *tool.Listing) string { return l.Digest }),
		clickhouse.Col("instructions", func(l *tool.Listing) string { return l.Instructions }),
		clickhouse.Col("names", func(l *tool.Listing) []string { return l.Names }),
		clickhouse.Col("digests", func(l *tool.Listing) []string { return l.Digests }),
	},
	storeParts: insertDefinitions,
}

var definitionColumns = []clickhouse.Column[tool.Definition]{
	clickhouse.Col("digest", func(d *tool.Definition) string { return d.Digest }),
	clickhouse.Col("definition", func(d *tool.Definition) string { return d.JSON }),
	clickhouse.Col("description", func(d *tool.Definition) string {
		if description := d.Description(); description != nil {
			return *description
		}
		return ""
	}),
}

// insertDefinitions leaves out those that are stored already, which are most.
func insertDefinitions(ctx context.Context, db *clickhouse.DB, listings clickhouse.Rows[tool.Listing]) error {
	missing := tool.Definitions{}
	for i := range listings.Count {
		for _, d := range listings.At(i).Definitions {
			missing[d.Digest] = d
		}
	}
	err := clickhouse.RetryWhileUnavailable(ctx, func() error {
		return eachDefinition(ctx, db, "''", slices.Collect(maps.Keys(missing)), func(digest, _ string) { delete(missing, digest) })
	})
	if err != nil {
		return err
	}
	return clickhouse.Insert(ctx, db, "tool_definitions", slices.Collect(maps.Values(missing)), definitionColumns)
}

// eachDefinition reads one text of each of the definitions. It may give one twice.
func eachDefinition(ctx context.Context, db *clickhouse.DB, selected string, digests []string, visit func(digest, text string)) error {
	if len(digests) == 0 {
		return nil
	}
	batch, err := clickhouse.Sendable("batch", digests, []clickhouse.Column[string]{clickhouse.Col("digest", func(d *string) string { return *d })})
	if err != nil {
		return err
	}
	q := clickhouse.Query{SQL: `SELECT digest, ` + selected + ` FROM tool_definitions WHERE digest IN batch`, Tables: []*ext.Table{batch}}
	return db.Each(ctx, q, func(rows driver.Rows) error {
		var digest, text string
		err := rows.Scan(&digest, &text)
		visit(digest, text)
		return err
	})
}

// ToolDefinitions finds tools by their digests.
func (s Store) ToolDefinitions(ctx context.Context, digests []string) (tool.Definitions, error) {
	found := tool.Definitions{}
	err := eachDefinition(ctx, s.db, "definition", digests, func(digest, text string) { found[digest] = tool.Definition{Digest: digest, JSON: text} })
	return found, err
}

// ToolDescriptions gives the beginning of each tool's description, by digest.
func (s Store) ToolDescriptions(ctx context.Context, digests []string) (map[string]string, error) {
	found := map[string]string{}
	err := eachDefinition(ctx, s.db, "description", digests, func(digest, text string) { found[digest] = fact.Clip(text, tool.SummaryLength) })
	return found, err
}

func toolListingFields(l *tool.Listing) []any {
	return []any{(*string)(&l.Entity), &l.At, (*string)(&l.Source), &l.Version, &l.Unstable, &l.Digest, &l.Instructions, &l.Names, &l.Digests}
}

// ToolsAt tells how each server's tools stood at t. It leaves out those that had listed none.
func (s Store) ToolsAt(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID]tool.Standing, error) {
	listings, err := clickhouse.SelectAll(ctx, s.db, ScopedAt(`SELECT `+clickhouse.ColumnNames(ToolListings.Columns())+` FROM tool_listings_in_force
		WHERE `+InScopeByThen+` AND (entity_hash, at) IN (
			SELECT entity_hash, max(at) FROM tool_listings_in_force WHERE `+InScopeByThen+` GROUP BY entity_hash, unstable)`, ids, t), toolListingFields)
	standings := map[fact.ID]tool.Standing{}
	for _, l := range listings {
		standing := standings[l.Entity]
		if l.Unstable {
			standing.UnconfirmedAt = l.At
		} else {
			standing.Listing = l
		}
		standings[l.Entity] = standing
	}
	maps.DeleteFunc(standings, func(_ fact.ID, s tool.Standing) bool { return s.Digest == "" })
	return standings, err
}

// ToolHistory lists each server's newest listings at or before t that differ from the one before, newest first.
func (s Store) ToolHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]tool.Listing, error) {
	q := ScopedAt(`SELECT `+clickhouse.ColumnNames(ToolListings.Columns())+` FROM tool_listings_in_force
		WHERE `+InScopeByThen+` AND (entity_hash, at) IN (
			SELECT entity_hash, at FROM (
				SELECT entity_hash, at, digest != lagInFrame(digest) OVER (PARTITION BY entity_hash ORDER BY at) AS differs
				FROM tool_listings_in_force WHERE `+InScopeByThen+` AND NOT unstable)
			WHERE differs ORDER BY at DESC LIMIT {limit:UInt32} BY entity_hash)
		ORDER BY at DESC`, ids, t)
	q.Args["limit"] = perEntity
	listings, err := clickhouse.SelectAll(ctx, s.db, q, toolListingFields)
	return byEntity(listings, ToolListings.entity), err
}

// ToolChanges lists each server's newest changes at or before t, newest first.
func (s Store) ToolChanges(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]tool.Change, error) {
	histories, err := s.ToolHistory(ctx, ids, t, perEntity+1)
	if err != nil {
		return nil, err
	}
	var digests []string
	for id, history := range histories {
		// A change has at most two definitions, so no more than these can be needed.
		steps, differing := 0, 0
		for ; steps+1 < len(history) && differing < 2*perEntity; steps++ {
			ofStep := tool.Differing(history[steps+1], history[steps])
			digests = append(digests, ofStep...)
			differing += len(ofStep)
		}
		histories[id] = history[:steps+1]
	}
	known, err := s.ToolDefinitions(ctx, digests)
	changes := map[fact.ID][]tool.Change{}
	for id, history := range histories {
		for i := 1; i < len(history); i++ {
			changes[id] = append(changes[id], tool.Diff(history[i], history[i-1], known)...)
		}
		changes[id] = changes[id][:min(len(changes[id]), perEntity)]
	}
	return changes, err
}

// Relisted is a server with new listings of its tools.
type Relisted struct {
	Entity   fact.ID
	Earliest time.Time // of their dates
}

// RelistedServers lists the servers whose listings were stored within a span.
func (s Store) RelistedServers(ctx context.Context, stored clickhouse.Stored) ([]Relisted, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL:  `SELECT entity, min(at) FROM tool_listing_facts WHERE NOT unstable AND ` + clickhouse.StoredWithin + ` GROUP BY entity ORDER BY entity`,
		Args: stored.Args(),
	}, func(r *Relisted) []any { return []any{(*string)(&r.Entity), &r.Earliest} })
}
