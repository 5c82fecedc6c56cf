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

// Arrival sums up the new facts of one type, corrections of that type included.
type Arrival struct {
	Fact             string
	Reach            Reach
	Earliest, Latest time.Time // of their dates
}

// OfProbes tells whether the rollup is affected.
func (a Arrival) OfProbes() bool { return a.Fact == facts.Probes.Fact }

// OfScoreInputs tells whether past scores or ranks can be affected.
func (a Arrival) OfScoreInputs() bool {
	return slices.Contains([]string{facts.Readings.Fact, facts.BenchmarkResults.Fact, facts.Aliases.Fact, facts.Listings.Fact}, a.Fact)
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

// Arrivals tells which types of fact were stored within a span.
func (s Store) Arrivals(ctx context.Context, stored clickhouse.Stored) ([]Arrival, error) {
	sources := `SELECT CAST(fact, 'String') AS type, at FROM correction_facts WHERE ` + clickhouse.StoredWithin
	if tables := s.overWatched(func(w watchedTable) string {
		return fmt.Sprintf(`SELECT '%s', at FROM %s WHERE %s`, w.fact, w.table, clickhouse.StoredWithin)
	}); tables != "" {
		sources += ` UNION ALL ` + tables
	}
	arrivals, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `SELECT type, min(at), max(at) FROM (` + sources + `) GROUP BY type`, Args: stored.Args()},
		func(a *Arrival) []any { return []any{&a.Fact, &a.Earliest, &a.Latest} })
	for i := range arrivals {
		arrivals[i].Reach = reachOf(arrivals[i].Fact)
	}
	return arrivals, err
}

// Touch is a reason to compute an entity again.
type Touch struct {
	Entity     fact.ID
	Earliest   time.Time // the earliest date of its new facts
	ProbesOnly bool      // they are all probes, and none is a correction
}

// Touched lists the entities of the facts stored within a span. It reads only the tables of the given arrivals.
func (s Store) Touched(ctx context.Context, stored clickhouse.Stored, arrivals []Arrival) ([]Touch, error) {
	sources := `SELECT entity, at, false AS probe FROM correction_facts WHERE ` + clickhouse.StoredWithin
	if tables := s.overWatched(func(w watchedTable) string {
		if _, arrived := w.arrivalAmong(arrivals); w.reach == ReachesAll || !arrived {
			return ""
		}
		return fmt.Sprintf(`SELECT entity, at, %t FROM %s WHERE %s`, w.fact == facts.Probes.Fact, w.table, clickhouse.StoredWithin)
	}); tables != "" {
		sources += ` UNION ALL ` + tables
	}
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `SELECT entity, min(at), min(probe) FROM (` + sources + `) GROUP BY entity`, Args: stored.Args()},
		func(t *Touch) []any { return []any{(*string)(&t.Entity), &t.Earliest, &t.ProbesOnly} })
}

func (w watchedTable) arrivalAmong(arrivals []Arrival) (Arrival, bool) {
	for _, a := range arrivals {
		if a.Fact == w.fact {
			return a, true
		}
	}
	return Arrival{}, false
}
