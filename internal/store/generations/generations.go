package generations

import (
	"context"
	"time"

	"assay/internal/store/clickhouse"
)

// Generation is one published state of the derived tables. The zero value is "none yet".
type Generation struct {
	Number          uint64
	Base            uint64
	Origin          uint64     // the last base that carried nothing over
	At              time.Time  // the moment for which its figures hold
	Watermark       time.Time  // it includes every fact stored up to here
	EarliestNewFact *time.Time // the earliest date of the facts new in it
	HistoryUntil    time.Time  // score history is complete and current before this
	ScoreMethod     string     // of its scores, and of that history
}

var generationColumns = []clickhouse.Column[Generation]{
	clickhouse.Field("number", func(g *Generation) *uint64 { return &g.Number }),
	clickhouse.Field("base", func(g *Generation) *uint64 { return &g.Base }),
	clickhouse.Field("origin", func(g *Generation) *uint64 { return &g.Origin }),
	clickhouse.Field("at", func(g *Generation) *time.Time { return &g.At }),
	clickhouse.Field("watermark", func(g *Generation) *time.Time { return &g.Watermark }),
	clickhouse.Field("earliest_news", func(g *Generation) **time.Time { return &g.EarliestNewFact }),
	clickhouse.Field("history_until", func(g *Generation) *time.Time { return &g.HistoryUntil }),
	clickhouse.Field("score_method", func(g *Generation) *string { return &g.ScoreMethod }),
}

// findGeneration gives the first that the rest of a SELECT picks, or the zero Generation.
func (s Store) findGeneration(ctx context.Context, rest string, args clickhouse.Args) (Generation, error) {
	var found Generation
	q := clickhouse.Query{SQL: `SELECT ` + clickhouse.ColumnNames(generationColumns) + ` FROM generations ` + rest + ` LIMIT 1`, Args: args}
	err := s.db.Each(ctx, q, clickhouse.Scanner(generationColumns, func(g *Generation) { found = *g }))
	return found, err
}

// LatestGeneration is the newest that is published.
func (s Store) LatestGeneration(ctx context.Context) (Generation, error) {
	return s.findGeneration(ctx, `ORDER BY number DESC`, nil)
}

// GenerationNumbered finds a generation whose rows are still kept.
func (s Store) GenerationNumbered(ctx context.Context, number uint64) (Generation, error) {
	return s.findGeneration(ctx, `WHERE number = {number:UInt64} AND base IN (`+keptBases+`)`, clickhouse.Args{"number": number})
}

// EarliestNewFactSince is the earliest date of the facts that came after a generation, or nil with none.
// Figures for moments before it are the same now as they were in that generation.
func (s Store) EarliestNewFactSince(ctx context.Context, number uint64) (*time.Time, error) {
	var earliest *time.Time
	err := s.db.ScanOne(ctx, clickhouse.Query{
		SQL:  `SELECT min(earliest_news) FROM generations WHERE number > {number:UInt64}`,
		Args: clickhouse.Args{"number": number},
	}, &earliest)
	return earliest, err
}

// Publish makes a generation, whose rows must all be written, the current one.
func (s Store) Publish(ctx context.Context, g Generation) error {
	return clickhouse.Insert(ctx, s.db, "generations", []Generation{g}, generationColumns)
}

// keptBases leaves two bases before the current one for those who are still paging. Each lasts an hour, so a cursor lasts for two.
const keptBases = `SELECT DISTINCT base FROM generations ORDER BY base DESC LIMIT 3`

// DropOldBases frees the derived rows that nobody can ask for any more, unpublished ones included.
func (s Store) DropOldBases(ctx context.Context, current uint64) error {
	kept, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: keptBases}, func(base *uint64) []any { return []any{base} })
	if err != nil {
		return err
	}
	return clickhouse.Together(ctx, len(derivedTables), func(ctx context.Context, i int) error {
		return s.db.DropPartitions(ctx, derivedTables[i], clickhouse.Query{
			SQL:  `SELECT DISTINCT _partition_id FROM ` + derivedTables[i] + ` WHERE base < {current:UInt64} AND base NOT IN {kept:Array(UInt64)}`,
			Args: clickhouse.Args{"current": current, "kept": kept},
		})
	})
}
