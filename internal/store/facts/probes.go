package facts

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Probes holds the checks of services.
var Probes = Table[fact.Probe]{
	FactType: "probe", RawTable: "probe_facts", InForce: "probes_in_force", keptOriginals: "corrected_probes",
	entity: func(p *fact.Probe) fact.ID { return p.Entity },
	at:     func(p *fact.Probe) time.Time { return p.At },
	keys:   []clickhouse.Column[fact.Probe]{clickhouse.Col("location", func(p *fact.Probe) string { return p.Location })},
	values: []clickhouse.Column[fact.Probe]{
		clickhouse.Col("passed", func(p *fact.Probe) bool { return p.Passed }),
		clickhouse.Col("status", func(p *fact.Probe) *uint16 { return p.Status }),
		clickhouse.Col("latency_ms", func(p *fact.Probe) *uint32 { return p.LatencyMs }),
		clickhouse.Col("method", func(p *fact.Probe) string { return p.Method }),
		clickhouse.Col("verb", func(p *fact.Probe) string { return p.Verb }),
		clickhouse.Col("reason", func(p *fact.Probe) string { return p.Reason }),
		clickhouse.Col("protocols", func(p *fact.Probe) uint8 { return uint8(p.Protocols) }),
	},
}

// ProbeRecord sums up all probes of a service. Its zero value is that of a service with none.
type ProbeRecord struct {
	Count           uint64
	FirstAt, LastAt time.Time
	LastPassAt      *time.Time
	LastPassed      bool
	LastAnswered    bool
	LastMethod      string
	Flipped         bool // the last verdict differs from the one before
}

// ProbeRecords sums up the probes at or before t.
func (s Store) ProbeRecords(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID]ProbeRecord, error) {
	trail, err := s.trailUpTo(ctx, fact.Earliest, t)
	if err != nil {
		return nil, err
	}
	records := make(map[fact.ID]ProbeRecord, len(ids))
	byHash := clickhouse.IDsByHash(ids)
	err = s.db.Each(ctx, ScopedAt(`
		WITH groupArraySorted(2)((-toUnixTimestamp64Milli(at), passed)) AS newest
		SELECT entity_hash, sum(`+trail.Checks+`), min(at), max(at), maxOrNullIf(at, passed), toBool(newest[1].2), toBool(argMax(status IS NOT NULL, at)),
			toBool(newest[1].2 != newest[-1].2), CAST(argMax(method, at), 'String')
		FROM `+trail.View+` WHERE `+InScopeByThen+` GROUP BY entity_hash`, ids, t), func(rows driver.Rows) error {
		var hash uint64
		var r ProbeRecord
		err := rows.Scan(&hash, &r.Count, &r.FirstAt, &r.LastAt, &r.LastPassAt, &r.LastPassed, &r.LastAnswered, &r.Flipped, &r.LastMethod)
		records[byHash[hash]] = r
		return err
	})
	return records, err
}

// ProbeHistory lists each service's newest probes at or before t, newest first. It has none that was removed.
func (s Store) ProbeHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]fact.Probe, error) {
	q := ScopedAt(`SELECT `+clickhouse.ColumnNames(Probes.Columns())+` FROM probes_in_force
		WHERE `+InScopeByThen+` ORDER BY at DESC, location LIMIT {limit:UInt32} BY entity_hash`, ids, t)
	q.Args["limit"] = perEntity
	rows, err := clickhouse.SelectAll(ctx, s.db, q, probeFields)
	return byEntity(rows, Probes.entity), err
}

func probeFields(p *fact.Probe) []any {
	return []any{(*string)(&p.Entity), &p.At, &p.Location, &p.Passed, &p.Status, &p.LatencyMs, &p.Method, &p.Verb, &p.Reason, (*uint8)(&p.Protocols)}
}

// DecidingChecks is SQL for the rule of health, outages, the feed and reports: of several checks at one moment, the worst counts.
// Of `sorted`, which are tuples that begin with the time and whether it passed, it drops each pass that shares its moment with the check before.
const DecidingChecks = `arrayFilter((c, before) -> NOT c.2 OR c.1 != before, sorted, arrayShiftRight(sorted.1, 1))`

// Outage is an unbroken run of failed probes.
type Outage struct {
	Entity fact.ID
	Start  time.Time  // the first failure
	End    *time.Time // the next pass; nil while it lasts
	Failed uint32
	Reason string // of the first failure
}

// Outages lists each service's newest outages that lasted beyond since, newest first, as they stood at t.
func (s Store) Outages(ctx context.Context, ids []fact.ID, since, t time.Time, perEntity int) (map[fact.ID][]Outage, error) {
	if err := s.NeedProbesAfter(ctx, since, "the outages of that time are unknown"); err != nil {
		return nil, err
	}
	trail, err := s.ProbeTrail(ctx, fact.Earliest)
	if err != nil {
		return nil, err
	}
	q := scopedWithin(`
		SELECT id, run[1].1 AS began, if(run[-1].2, run[-1].1, NULL) AS ended, toUInt32(arraySum(c -> if(c.2, 0, c.4), run)), run[1].3
		FROM (
			SELECT any(entity) AS id, arraySort(groupArray((at, passed, CAST(reason, 'String'), `+trail.Failures+`))) AS sorted, `+DecidingChecks+` AS deciding
			FROM `+trail.View+` WHERE `+InScopeByThen+` GROUP BY entity_hash
		)
		ARRAY JOIN arrayReverseSplit(c -> c.2, deciding) AS run
		WHERE NOT run[1].2 AND (ended IS NULL OR ended > {since:DateTime64(3, 'UTC')})
		ORDER BY began DESC LIMIT {limit:UInt32} BY id`, ids, since, t)
	q.Args["limit"] = perEntity
	rows, err := clickhouse.SelectAll(ctx, s.db, q, func(o *Outage) []any { return []any{(*string)(&o.Entity), &o.Start, &o.End, &o.Failed, &o.Reason} })
	return byEntity(rows, func(o *Outage) fact.ID { return o.Entity }), err
}

// EachVerdict streams the probes in (since, t], in no order.
func (s Store) EachVerdict(ctx context.Context, ids []fact.ID, since, t time.Time, visit func(id fact.ID, at time.Time, passed bool)) error {
	if err := s.NeedProbesAfter(ctx, since, "the checks of those days are unknown"); err != nil {
		return err
	}
	byHash := clickhouse.IDsByHash(ids)
	return s.db.Each(ctx, scopedWithin(`SELECT entity_hash, at, passed FROM probes_in_force WHERE `+inScopeWithin, ids, since, t), func(rows driver.Rows) error {
		var hash uint64
		var at time.Time
		var passed bool
		err := rows.Scan(&hash, &at, &passed)
		visit(byHash[hash], at, passed)
		return err
	})
}

// CheckCount is the probes of the ids with one prefix.
type CheckCount struct {
	Prefix                   string
	Services, Passed, Failed uint32
}

// CheckCounts counts the probes in (since, t].
func (s Store) CheckCounts(ctx context.Context, since, t time.Time) ([]CheckCount, error) {
	if err := s.NeedProbesAfter(ctx, since, "the checks of that time cannot be counted"); err != nil {
		return nil, err
	}
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT substringIndex(entity, ':', 1) AS prefix, toUInt32(uniqExact(entity_hash)), toUInt32(countIf(passed)), toUInt32(countIf(NOT passed))
			FROM probes_in_force WHERE at > {since:DateTime64(3, 'UTC')} AND at <= {t:DateTime64(3, 'UTC')} GROUP BY prefix`,
		Args: clickhouse.Args{"since": since, "t": t},
	}, func(c *CheckCount) []any { return []any{&c.Prefix, &c.Services, &c.Passed, &c.Failed} })
}

// ProbedSince tells whether a worker has sent a probe since t. Imported probes have no verb.
func (s Store) ProbedSince(ctx context.Context, t time.Time) (bool, error) {
	var probed bool
	err := s.db.ScanOne(ctx, clickhouse.Query{
		SQL:  `SELECT true FROM probe_facts WHERE at > {t:DateTime64(3, 'UTC')} AND verb != '' LIMIT 1`,
		Args: clickhouse.Args{"t": t},
	}, &probed)
	return probed, err
}
