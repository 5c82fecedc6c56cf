package generations

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

// Sighting says that an id has facts.
type Sighting struct {
	Entity    fact.ID
	FirstAt   time.Time
	Corrected bool
	hash      uint64
}

// AllSightings lists every id with a fact at or before t, in the order in which their facts lie on disk.
func (s Store) AllSightings(ctx context.Context, t time.Time) ([]Sighting, error) {
	return s.sightings(ctx, t, nil)
}

// Sightings lists those of the ids that have a fact at or before t.
func (s Store) Sightings(ctx context.Context, ids []fact.ID, t time.Time) ([]Sighting, error) {
	return s.sightings(ctx, t, append([]fact.ID{}, ids...))
}

// ScoredSightings lists the ids with a reading, benchmark result or alias at or before t.
func (s Store) ScoredSightings(ctx context.Context, t time.Time) ([]Sighting, error) {
	return ofScoredKinds(s.sightings(ctx, t, nil, facts.Readings.Fact, facts.BenchmarkResults.Fact, facts.Aliases.Fact))
}

// ProjectSightings lists the applications and models with a fact at or before t, those only listed too.
func (s Store) ProjectSightings(ctx context.Context, t time.Time) ([]Sighting, error) {
	return ofScoredKinds(s.sightings(ctx, t, nil, facts.Listings.Fact, facts.Readings.Fact, facts.BenchmarkResults.Fact, facts.Aliases.Fact))
}

func ofScoredKinds(sightings []Sighting, err error) ([]Sighting, error) {
	return slices.DeleteFunc(sightings, func(s Sighting) bool { return !s.Entity.Kind().Scored() }), err
}

// overSighted joins a query of each table whose facts make an entity exist. With no types named, that is all of them.
func (s Store) overSighted(types []string, selectFrom func(watchedTable) string) string {
	return s.overWatched(func(w watchedTable) string {
		if w.inForce == "" || types != nil && !slices.Contains(types, w.fact) {
			return ""
		}
		return selectFrom(w)
	})
}

// sightings reads the tables as they are, since neither a repeat nor a correction changes a fact's date.
// Only the ids with a retraction are looked at again. With nil it takes every id.
func (s Store) sightings(ctx context.Context, t time.Time, ids []fact.ID, types ...string) ([]Sighting, error) {
	which := `at <= {t:DateTime64(3, 'UTC')} ` + facts.AndInScope(ids)
	dated := s.overSighted(types, func(w watchedTable) string {
		id := "''"
		if ids == nil && (w.fact == facts.Listings.Fact || types != nil) {
			id = "CAST(any(entity), 'String')"
		}
		return `SELECT entity_hash, ` + id + ` AS id, min(at) AS first, 0 AS amended FROM ` + cmp.Or(w.dates, w.table) + ` WHERE ` + which + ` GROUP BY entity_hash`
	})
	if dated == "" {
		return nil, nil
	}
	var (
		sighting   Sighting
		retraction bool
		sightings  []Sighting
		doubtful   []int
	)
	byHash, fields := clickhouse.IDsByHash(ids), []any{&sighting.hash, (*string)(&sighting.Entity), &sighting.FirstAt, &sighting.Corrected, &retraction}
	err := s.db.Each(ctx, clickhouse.Query{Args: clickhouse.Args{"t": t}, Scope: clickhouse.UnlessNil(ids), SQL: `
		SELECT entity_hash, anyIf(id, id != ''), minIf(first, amended = 0), toBool(max(amended) > 0), toBool(max(amended) = 2)
		FROM (` + dated + ` UNION ALL SELECT entity_hash, '', at, if(retracted, 2, 1) FROM correction_facts WHERE ` + which + `)
		GROUP BY entity_hash HAVING min(amended) = 0 ORDER BY entity_hash`,
	}, func(rows driver.Rows) error {
		err := rows.Scan(fields...)
		sighting.Entity = cmp.Or(sighting.Entity, byHash[sighting.hash])
		if sightings = append(sightings, sighting); retraction {
			doubtful = append(doubtful, len(sightings)-1)
		}
		return err
	})
	if err == nil {
		err = s.nameUnlisted(ctx, sightings)
	}
	if err != nil || len(doubtful) == 0 {
		return sightings, err
	}
	return s.withoutRetracted(ctx, t, sightings, clickhouse.Mapped(doubtful, func(i int) fact.ID { return sightings[i].Entity }), types)
}

// nameUnlisted finds the ids that no listing gave. Reading them all from every table would double the time of AllSightings.
func (s Store) nameUnlisted(ctx context.Context, sightings []Sighting) error {
	q, unnamed := clickhouse.Query{Scope: clickhouse.Scope{}}, map[uint64]*fact.ID{}
	for i, sighting := range sightings {
		if sighting.Entity == "" {
			q.Scope, unnamed[sighting.hash] = append(q.Scope, sighting.hash), &sightings[i].Entity
		}
	}
	q.SQL = s.overSighted(nil, func(w watchedTable) string {
		return `SELECT entity_hash, CAST(any(entity), 'String') FROM ` + cmp.Or(w.dates, w.table) + ` WHERE entity_hash IN scope GROUP BY entity_hash`
	})
	return s.db.Each(ctx, q, func(rows driver.Rows) error {
		var hash uint64
		var id string
		err := rows.Scan(&hash, &id)
		if err == nil {
			*unnamed[hash] = fact.ID(id)
		}
		return err
	})
}

func (s Store) withoutRetracted(ctx context.Context, t time.Time, sightings []Sighting, doubtful []fact.ID, types []string) ([]Sighting, error) {
	firstInForce, byHash := make(map[fact.ID]time.Time, len(doubtful)), clickhouse.IDsByHash(doubtful)
	for _, id := range doubtful {
		firstInForce[id] = time.Time{}
	}
	inForce := s.overSighted(types, func(w watchedTable) string {
		return `SELECT entity_hash, at FROM ` + w.inForce + ` WHERE ` + facts.InScopeByThen
	})
	err := s.db.Each(ctx, facts.ScopedAt(`SELECT entity_hash, min(at) FROM (`+inForce+`) GROUP BY entity_hash`, doubtful, t), func(rows driver.Rows) error {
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
