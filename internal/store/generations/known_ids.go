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

// KnownID is an id that has facts.
type KnownID struct {
	Entity    fact.ID
	FirstAt   time.Time
	Corrected bool
	hash      uint64
}

// AllKnownIDs lists every id with a fact at or before t, in the order in which their facts lie on disk.
func (s Store) AllKnownIDs(ctx context.Context, t time.Time) ([]KnownID, error) {
	return s.knownIDs(ctx, t, nil)
}

// KnownIDs lists those of the ids that have a fact at or before t.
func (s Store) KnownIDs(ctx context.Context, ids []fact.ID, t time.Time) ([]KnownID, error) {
	return s.knownIDs(ctx, t, append([]fact.ID{}, ids...))
}

// KnownIDsWithScoreInputs lists the ids with a reading, benchmark result or alias at or before t.
func (s Store) KnownIDsWithScoreInputs(ctx context.Context, t time.Time) ([]KnownID, error) {
	return s.knownIDs(ctx, t, nil, facts.Readings.FactType, facts.BenchmarkResults.FactType, facts.Aliases.FactType)
}

// KnownProjectIDs lists the applications and models with a fact at or before t, those only listed too.
func (s Store) KnownProjectIDs(ctx context.Context, t time.Time) ([]KnownID, error) {
	return s.knownIDs(ctx, t, nil, facts.Listings.FactType, facts.Readings.FactType, facts.BenchmarkResults.FactType, facts.Aliases.FactType)
}

// overDefining joins a query of each table whose facts make an entity exist. With no types named, that is all of them.
func (s Store) overDefining(types []string, selectFrom func(watchedTable) string) string {
	return s.overWatched(func(w watchedTable) string {
		if w.inForce == "" || types != nil && !slices.Contains(types, w.fact) {
			return ""
		}
		return selectFrom(w)
	})
}

// knownIDs reads the tables as they are, since neither a repeat nor a correction changes a fact's date.
// Only the ids with a retraction are looked at again. With nil it takes every id.
// With types it looks only at those facts, and leaves out the services.
func (s Store) knownIDs(ctx context.Context, t time.Time, ids []fact.ID, types ...string) ([]KnownID, error) {
	which := `at <= {t:DateTime64(3, 'UTC')} ` + facts.AndInScope(ids)
	dated := s.overDefining(types, func(w watchedTable) string {
		id := "''"
		if ids == nil && (w.fact == facts.Listings.FactType || types != nil) {
			id = "CAST(any(entity), 'String')"
		}
		return `SELECT entity_hash, ` + id + ` AS id, min(at) AS first, 0 AS amended FROM ` + cmp.Or(w.dates, w.table) + ` WHERE ` + which + ` GROUP BY entity_hash`
	})
	if dated == "" {
		return nil, nil
	}
	var (
		knownID    KnownID
		retraction bool
		knownIDs   []KnownID
		doubtful   []int
	)
	byHash := clickhouse.IDsByHash(ids)
	fields := []any{&knownID.hash, (*string)(&knownID.Entity), &knownID.FirstAt, &knownID.Corrected, &retraction}
	err := s.db.Each(ctx, clickhouse.Query{Args: clickhouse.Args{"t": t}, Scope: clickhouse.UnlessNil(ids), SQL: `
		SELECT entity_hash, anyIf(id, id != ''), minIf(first, amended = 0), toBool(max(amended) > 0), toBool(max(amended) = 2)
		FROM (` + dated + ` UNION ALL SELECT entity_hash, '', at, if(retracted, 2, 1) FROM correction_facts WHERE ` + which + `)
		GROUP BY entity_hash HAVING min(amended) = 0 ORDER BY entity_hash`,
	}, func(rows driver.Rows) error {
		err := rows.Scan(fields...)
		knownID.Entity = cmp.Or(knownID.Entity, byHash[knownID.hash])
		if types != nil && !knownID.Entity.Kind().Scored() {
			return err
		}
		knownIDs = append(knownIDs, knownID)
		if retraction {
			doubtful = append(doubtful, len(knownIDs)-1)
		}
		return err
	})
	if err == nil {
		err = s.nameUnlisted(ctx, knownIDs)
	}
	if err != nil || len(doubtful) == 0 {
		return knownIDs, err
	}
	return s.withoutRetracted(ctx, t, knownIDs, clickhouse.Mapped(doubtful, func(i int) fact.ID { return knownIDs[i].Entity }), types)
}

// nameUnlisted finds the ids that no listing gave. Reading them all from every table would double the time of AllKnownIDs.
func (s Store) nameUnlisted(ctx context.Context, knownIDs []KnownID) error {
	q := clickhouse.Query{Scope: clickhouse.Scope{}}
	unnamed := map[uint64]*fact.ID{}
	for i, knownID := range knownIDs {
		if knownID.Entity == "" {
			q.Scope = append(q.Scope, knownID.hash)
			unnamed[knownID.hash] = &knownIDs[i].Entity
		}
	}
	q.SQL = s.overDefining(nil, func(w watchedTable) string {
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

func (s Store) withoutRetracted(ctx context.Context, t time.Time, knownIDs []KnownID, doubtful []fact.ID, types []string) ([]KnownID, error) {
	firstInForce := make(map[fact.ID]time.Time, len(doubtful))
	byHash := clickhouse.IDsByHash(doubtful)
	for _, id := range doubtful {
		firstInForce[id] = time.Time{}
	}
	inForce := s.overDefining(types, func(w watchedTable) string {
		return `SELECT entity_hash, at FROM ` + w.inForce + ` WHERE ` + facts.InScopeByThen
	})
	err := s.db.Each(ctx, facts.ScopedAt(`SELECT entity_hash, min(at) FROM (`+inForce+`) GROUP BY entity_hash`, doubtful, t), func(rows driver.Rows) error {
		var hash uint64
		var first time.Time
		err := rows.Scan(&hash, &first)
		firstInForce[byHash[hash]] = first
		return err
	})
	for i := range knownIDs {
		if first, found := firstInForce[knownIDs[i].Entity]; found {
			knownIDs[i].FirstAt = first
		}
	}
	return slices.DeleteFunc(knownIDs, func(s KnownID) bool { return s.FirstAt.IsZero() }), err
}
