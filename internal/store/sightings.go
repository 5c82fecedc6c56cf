package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/fact"
)

// Sighting says that an id has facts.
type Sighting struct {
	Entity    fact.ID
	FirstAt   time.Time
	Corrected bool
}

// AllSightings lists every id with a fact at or before t, in the order in which their facts lie on disk.
func (s *Store) AllSightings(ctx context.Context, t time.Time) ([]Sighting, error) {
	return s.sightings(ctx, t, nil)
}

// Sightings lists those of the ids that have a fact at or before t.
func (s *Store) Sightings(ctx context.Context, ids []fact.ID, t time.Time) ([]Sighting, error) {
	return s.sightings(ctx, t, within(ids))
}

// ScoredSightings lists the ids with a reading, benchmark result or alias at or before t.
func (s *Store) ScoredSightings(ctx context.Context, t time.Time) ([]Sighting, error) {
	return ofScoredKinds(s.sightings(ctx, t, nil, Readings.fact, BenchmarkResults.fact, Aliases.fact))
}

// ProjectSightings lists the applications and models with a fact at or before t, those only listed too.
func (s *Store) ProjectSightings(ctx context.Context, t time.Time) ([]Sighting, error) {
	return ofScoredKinds(s.sightings(ctx, t, nil, Listings.fact, Readings.fact, BenchmarkResults.fact, Aliases.fact))
}

func ofScoredKinds(sightings []Sighting, err error) ([]Sighting, error) {
	return slices.DeleteFunc(sightings, func(s Sighting) bool { return !s.Entity.Kind().Scored() }), err
}

// overSighted joins a query of each table whose facts make an entity exist. With no types named, that is all of them.
func overSighted(types []string, selectFrom func(watchedTable) string) string {
	return overWatched(func(w watchedTable) string {
		if w.inForce == "" || types != nil && !slices.Contains(types, w.fact) {
			return ""
		}
		return selectFrom(w)
	})
}

// sightings reads the tables as they are, since neither a repeat nor a correction changes a fact's date.
// Only the ids with a retraction are looked at again.
func (s *Store) sightings(ctx context.Context, t time.Time, scope []fact.ID, types ...string) ([]Sighting, error) {
	var (
		sighting   Sighting
		hash       uint64
		retraction bool
	)
	key, keyField, order, which := "entity", any((*string)(&sighting.Entity)), "sipHash64(entity)", `at <= {t:DateTime64(3, 'UTC')}`
	if scope != nil {
		key, keyField, order, which = "entity_hash", &hash, "entity_hash", inScopeByThen
	}
	dated := overSighted(types, func(w watchedTable) string {
		return fmt.Sprintf(`SELECT %[1]s, min(at) AS first, 0 AS amended FROM %s WHERE %s GROUP BY %[1]s`, key, cmp.Or(w.dates, w.table), which)
	})
	var sightings []Sighting
	var doubtful []fact.ID
	byHash := idsByHash(scope)
	err := s.each(ctx, query{args: args{"t": t}, scope: scope, sql: fmt.Sprintf(`
		SELECT %[1]s, minIf(first, amended = 0), toBool(max(amended) > 0), toBool(max(amended) = 2)
		FROM (%s UNION ALL SELECT %[1]s, at, if(retracted, 2, 1) FROM correction_facts WHERE %[3]s)
		GROUP BY %[1]s HAVING min(amended) = 0 ORDER BY %[4]s`, key, dated, which, order),
	}, func(rows driver.Rows) error {
		err := rows.Scan(keyField, &sighting.FirstAt, &sighting.Corrected, &retraction)
		if scope != nil {
			sighting.Entity = byHash[hash]
		}
		if sightings = append(sightings, sighting); retraction {
			doubtful = append(doubtful, sighting.Entity)
		}
		return err
	})
	if err != nil || len(doubtful) == 0 {
		return sightings, err
	}
	return s.withoutRetracted(ctx, t, sightings, doubtful, types)
}

func (s *Store) withoutRetracted(ctx context.Context, t time.Time, sightings []Sighting, doubtful []fact.ID, types []string) ([]Sighting, error) {
	firstInForce, byHash := make(map[fact.ID]time.Time, len(doubtful)), idsByHash(doubtful)
	for _, id := range doubtful {
		firstInForce[id] = time.Time{}
	}
	inForce := overSighted(types, func(w watchedTable) string {
		return `SELECT entity_hash, at FROM ` + w.inForce + ` WHERE ` + inScopeByThen
	})
	err := s.each(ctx, scopedAt(`SELECT entity_hash, min(at) FROM (`+inForce+`) GROUP BY entity_hash`, doubtful, t), func(rows driver.Rows) error {
		var hash uint64
		var first time.Time
		err := rows.Scan(&hash, &first)
		firstInForce[byHash[hash]] = first
		return err
	})
	for i := range sightings {
		if first, found := firstInForce[sightings[i].Entity]; found {
			sightings[i].FirstAt = first
		}
	}
	return slices.DeleteFunc(sightings, func(s Sighting) bool { return s.FirstAt.IsZero() }), err
}
