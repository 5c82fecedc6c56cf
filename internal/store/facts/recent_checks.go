package facts

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
	"assay/internal/store/clickhouse"
)

// NewChecks sums up the probes of one service that were stored or corrected within a span.
type NewChecks struct {
	Entity         fact.ID
	Hash           uint64
	Earliest       time.Time // of their dates
	Passed, Failed bool      // whether any did; a correction counts as both
}

// NewChecksWithin lists the services with such probes, by their earliest. It passes over the sealed weeks.
func (s Store) NewChecksWithin(ctx context.Context, stored clickhouse.Stored) ([]NewChecks, error) {
	horizon, err := s.db.Horizon(ctx)
	if err != nil {
		return nil, err
	}
	args := stored.Args()
	args["sealed"] = max(0, horizon.Sealed.UnixMilli())
	const arrived = clickhouse.StoredWithin + ` AND at >= fromUnixTimestamp64Milli({sealed:Int64})`
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{Args: args, SQL: `
		SELECT id, sipHash64(id), min(first) AS earliest, toBool(max(pass)), toBool(max(failure)) FROM (
			SELECT CAST(any(entity), 'String') AS id, min(at) AS first, toUInt8(max(passed)) AS pass, toUInt8(NOT min(passed)) AS failure
			FROM probe_facts WHERE ` + arrived + ` GROUP BY entity_hash
			UNION ALL SELECT entity, at, 1, 1 FROM correction_facts WHERE fact = 'probe' AND ` + arrived + `
		) GROUP BY id ORDER BY earliest`,
	}, func(n *NewChecks) []any {
		return []any{(*string)(&n.Entity), &n.Hash, &n.Earliest, &n.Passed, &n.Failed}
	})
}

// LastChecks gives the newest few probes in (since, t] from each of a service's locations, oldest first.
// Of the sealed weeks it knows the last incident.ChecksKept.
func (s Store) LastChecks(ctx context.Context, ids []fact.ID, since, t time.Time, perLocation int) (map[fact.ID][]fact.Probe, error) {
	trail, err := s.trailUpTo(ctx, since, t)
	if err != nil {
		return nil, err
	}
	q := scopedWithin(`SELECT * FROM (
		SELECT `+clickhouse.ColumnNames(Probes.Columns())+` FROM `+trail.View+`
		WHERE `+inScopeWithin+` ORDER BY at DESC LIMIT {limit:UInt32} BY entity_hash, location) ORDER BY at, location`, ids, since, t)
	q.Args["limit"] = perLocation
	rows, err := clickhouse.SelectAll(ctx, s.db, q, probeFields)
	return byEntity(rows, Probes.entity), err
}

// EachCheckSince streams each service's probes from a moment on, oldest first. Where they are all of one location,
// it gives only the first few of each run of one verdict, since the others can neither open nor resolve an incident.
func (s Store) EachCheckSince(ctx context.Context, ids []fact.ID, since time.Time, visit func(fact.ID, incident.Check)) error {
	var hash uint64
	var c incident.Check
	byHash := clickhouse.IDsByHash(ids)
	return s.db.EachOnShards(ctx, clickhouse.Query{Scope: clickhouse.Within(ids), Args: clickhouse.Args{"since": since}, SQL: `
		SELECT entity_hash, c.1, c.2, c.3, c.4, c.5
		FROM (
			SELECT entity_hash, min(location) = max(location) AS alone,
				arraySort(groupArray((at, CAST(location, 'String'), passed, CAST(reason, 'String'), toBool(verb = '')))) AS checks
			FROM probes_in_force WHERE entity_hash IN scope AND at >= {since:DateTime64(3, 'UTC')} GROUP BY entity_hash
		)
		ARRAY JOIN arrayFilter((x, n, a, b, d) -> NOT alone OR n <= 3 OR x.3 != a OR x.3 != b OR x.3 != d, checks, arrayEnumerate(checks),
			arrayShiftRight(checks.3, 1), arrayShiftRight(checks.3, 2), arrayShiftRight(checks.3, 3)) AS c
		ORDER BY entity_hash, c.1, c.2`,
	}, func(rows driver.Rows) error {
		if err := rows.Scan(&hash, &c.At, &c.Location, &c.Passed, &c.Reason, &c.Imported); err != nil {
			return err
		}
		visit(byHash[hash], c)
		return nil
	})
}
