package generations

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

// NewFacts sums up the new facts of one type, corrections of that type included.
type NewFacts struct {
	FactType         string
	Reach            Reach
	Earliest, Latest time.Time // of their dates
}

// OfProbes tells whether the rollup is affected.
func (a NewFacts) OfProbes() bool { return a.FactType == facts.Probes.FactType }

// OfBenchmarkDefinitions tells whether every past rating can be affected.
func (a NewFacts) OfBenchmarkDefinitions() bool { return a.FactType == facts.BenchmarkDefinitionsFact }

// OfScoreInputs tells whether past scores or ranks can be affected.
func (a NewFacts) OfScoreInputs() bool {
	return slices.Contains([]string{facts.Readings.FactType, facts.BenchmarkResults.FactType, facts.Aliases.FactType, facts.Listings.FactType}, a.FactType)
}

// overWatched joins a query of each watched table. It is empty if none has one.
func (s Store) overWatched(selectFrom func(watchedTable) string) string {
	var parts []string
	for _, w := range watchedTables {
		if part := selectFrom(w); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "\nUNION ALL\n")
}

// NewFactsWithin tells which types of fact were stored within a span.
func (s Store) NewFactsWithin(ctx context.Context, stored clickhouse.Stored) ([]NewFacts, error) {
	sources := `SELECT CAST(fact, 'String') AS type, at FROM correction_facts WHERE ` + clickhouse.StoredWithin
	if tables := s.overWatched(func(w watchedTable) string {
		return fmt.Sprintf(`SELECT '%s', at FROM %s WHERE %s`, w.fact, w.table, clickhouse.StoredWithin)
	}); tables != "" {
		sources += ` UNION ALL ` + tables
	}
	newFacts, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `SELECT type, min(at), max(at) FROM (` + sources + `) GROUP BY type`, Args: stored.Args()},
		func(a *NewFacts) []any { return []any{&a.FactType, &a.Earliest, &a.Latest} })
	for i := range newFacts {
		newFacts[i].Reach = reachOf(newFacts[i].FactType)
	}
	return newFacts, err
}

// DirtyEntity is an entity that has new facts, and must be computed again.
type DirtyEntity struct {
	Entity     fact.ID
	Earliest   time.Time // the earliest date of its new facts
	ProbesOnly bool      // they are all probes, and none is a correction
}

// DirtyEntities lists the entities of the facts stored within a span. It reads only the tables of the given new facts.
func (s Store) DirtyEntities(ctx context.Context, stored clickhouse.Stored, newFacts []NewFacts) ([]DirtyEntity, error) {
	sources := `SELECT entity, at, false AS probe FROM correction_facts WHERE ` + clickhouse.StoredWithin
	if tables := s.overWatched(func(w watchedTable) string {
		if _, arrived := w.newFactsAmong(newFacts); w.reach == ReachesAll || !arrived {
			return ""
		}
		return fmt.Sprintf(`SELECT entity, at, %t FROM %s WHERE %s`, w.fact == facts.Probes.FactType, w.table, clickhouse.StoredWithin)
	}); tables != "" {
		sources += ` UNION ALL ` + tables
	}
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `SELECT entity, min(at), min(probe) FROM (` + sources + `) GROUP BY entity`, Args: stored.Args()},
		func(t *DirtyEntity) []any { return []any{(*string)(&t.Entity), &t.Earliest, &t.ProbesOnly} })
}

func (w watchedTable) newFactsAmong(newFacts []NewFacts) (NewFacts, bool) {
	for _, a := range newFacts {
		if a.FactType == w.fact {
			return a, true
		}
	}
	return NewFacts{}, false
}
