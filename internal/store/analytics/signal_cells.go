package analytics

import (
	"context"
	"fmt"

	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Reduction makes one value of an entity's readings. It is spelled as the API spells it.
type Reduction string

var reductions = map[Reduction]string{
	"LAST":   `argMax(value, at)`,
	"FIRST":  `argMin(value, at)`,
	"MEAN":   `avg(value)`,
	"MIN":    `min(value)`,
	"MAX":    `max(value)`,
	"CHANGE": `if(count() > 1, argMax(value, at) - argMin(value, at), NULL)`,
}

// SignalQuery sums up the reduced readings of entities by their group and by step.
type SignalQuery struct {
	Signal  string
	Reduce  Reduction
	Members []Member
	// Renamed has all the ids of each member that has several. Of readings at one moment, that of the earliest id here counts.
	Renamed [][]fact.ID
	Period
	Quantiles []float64
}

// SignalCell is the values of one group's entities in one step.
type SignalCell struct {
	Group, Step   uint32
	Entities      uint64
	Sum, Min, Max float64
	Quantiles     []float64
}

// storedID is one of the ids of a renamed entity.
type storedID struct {
	id, owner fact.ID
	place     uint32
}

// SignalCells leaves out the cells without a value. The others come in no order.
func (s Store) SignalCells(ctx context.Context, q SignalQuery) ([]SignalCell, error) {
	reduction, known := reductions[q.Reduce]
	if !known {
		return nil, fmt.Errorf("unknown reduction %q", q.Reduce)
	}
	var ids []storedID
	for _, own := range q.Renamed {
		for place, id := range own {
			ids = append(ids, storedID{id, own[0], uint32(place)})
		}
	}
	renamed, err := clickhouse.Sendable("renamed", ids, []clickhouse.Column[storedID]{
		clickhouse.Col("entity_hash", func(s *storedID) uint64 { return clickhouse.HashOf(s.id) }),
		clickhouse.Col("owner", func(s *storedID) uint64 { return clickhouse.HashOf(s.owner) }),
		clickhouse.Col("place", func(s *storedID) uint32 { return s.place }),
	})
	if err != nil {
		return nil, err
	}
	members, err := membersTable(q.Members)
	if err != nil {
		return nil, err
	}
	query := clickhouse.Query{Args: q.args(), Scope: scopeOf(q.Members), Tables: []*ext.Table{members}}
	query.Args["signal"] = q.Signal

	const stored = `SELECT entity_hash, at, value FROM readings_in_force WHERE signal = {signal:String} AND ` + inPeriod
	readings := stored + ` AND entity_hash IN scope`
	if len(ids) > 0 {
		query.Tables = append(query.Tables, renamed)
		readings += ` AND entity_hash GLOBAL NOT IN (SELECT entity_hash FROM renamed)
			UNION ALL SELECT owner, at, argMin(value, place)
			FROM (` + stored + ` AND entity_hash GLOBAL IN (SELECT entity_hash FROM renamed)) AS of_renamed JOIN renamed USING (entity_hash)
			GROUP BY owner, at`
	}
	quantiles := `emptyArrayFloat64()`
	if len(q.Quantiles) > 0 {
		quantiles = `quantilesExact(` + quantileLevels(q.Quantiles, query.Args) + `)(known)`
	}
	query.SQL = `
		SELECT member_of, step, count(), sumKahan(assumeNotNull(reduced) AS known), min(known), max(known), ` + quantiles + `
		FROM (
			SELECT entity_hash, ` + q.step() + ` AS step, ` + reduction + ` AS reduced FROM (` + readings + `)
			GROUP BY entity_hash, step HAVING reduced IS NOT NULL
		) AS entities JOIN members USING (entity_hash)
		GROUP BY member_of, step`
	return selectCells(ctx, s.db, query, func(c *SignalCell) []any {
		return []any{&c.Group, &c.Step, &c.Entities, &c.Sum, &c.Min, &c.Max, &c.Quantiles}
	})
}
