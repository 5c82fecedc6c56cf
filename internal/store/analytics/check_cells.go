package analytics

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

// CheckQuery sums up checks by their service's group, by dimensions of their own and by step.
type CheckQuery struct {
	Members []Member
	// Everyone says that the members are all services but those in Except, which spares looking each check up among them.
	Everyone bool
	Except   []fact.ID

	By    []Dimension // those of the service are passed over, since the members' groups stand for them
	Where CheckFilter
	Period
	Wanted
	Newest bool // a check after the period is unlikely

	horizon time.Time
}

// CheckCell is the checks of one group, key and step. A measure that was not wanted is zero.
type CheckCell struct {
	Group, Step uint32
	Key         [MaxDimensions]string // in the order of By; empty if unknown, and for a dimension of the service

	Checks, Passed, Services uint64
	MeanPassRate             float64
	Latencies                []uint32 // one for each quantile, or none

	source checkSource // the quickest that is right for these checks
}

// CheckCells leaves out the cells without a check. The others come in no order.
func (s Store) CheckCells(ctx context.Context, q CheckQuery) ([]CheckCell, error) {
	if len(q.Members) == 0 {
		return nil, nil
	}
	horizon, err := s.db.Horizon(ctx)
	if err != nil {
		return nil, err
	}
	q.horizon = horizon.At
	probes, err := s.probesIn(ctx, q.Period)
	if err != nil {
		return nil, err
	}
	for source := q.quickestSource(); ; {
		if source == fromProbes && q.needsRemoved() {
			return nil, q.removedError()
		}
		query, err := q.query(source, probes)
		if err != nil {
			return nil, err
		}
		cells, err := selectCells(ctx, s.db, query, q.fields)
		needed := source
		for i := range cells {
			needed = max(needed, cells[i].source)
		}
		if needed == source {
			return cells, err
		}
		source = needed
	}
}

// probesIn names the probes in force. Their view is slower than their table, and is needed only where a correction is.
func (s Store) probesIn(ctx context.Context, p Period) (string, error) {
	var corrections uint64
	q := clickhouse.Query{SQL: `SELECT count() FROM correction_facts WHERE fact = 'probe' AND ` + inPeriod, Args: p.args()}
	if err := s.db.ScanOne(ctx, q, &corrections); err != nil || corrections > 0 {
		return facts.Probes.InForce, err
	}
	return facts.Probes.RawTable + ` FINAL`, nil
}

// ownKeys lists the places in By of the dimensions of the check itself.
func (q CheckQuery) ownKeys() []int {
	var places []int
	for i, d := range q.By {
		if _, own := checkDimensions[d]; own {
			places = append(places, i)
		}
	}
	return places
}

func (q CheckQuery) fields(c *CheckCell) []any {
	fields := []any{&c.Group, &c.Step, (*uint8)(&c.source), &c.Checks, &c.Passed}
	for _, i := range q.ownKeys() {
		fields = append(fields, &c.Key[i])
	}
	if q.Services {
		fields = append(fields, &c.Services)
	}
	if q.MeanPassRate {
		fields = append(fields, &c.MeanPassRate)
	}
	if len(q.Quantiles) > 0 {
		fields = append(fields, &c.Latencies)
	}
	return fields
}

// checkRows is a subquery, with the aggregates that sum up its rows.
type checkRows struct {
	sql                              string
	checks, passed, source, services string
	timed, quantiles                 string // of the latencies; the second has a %s for its levels
}

func (q CheckQuery) query(source checkSource, probes string) (query clickhouse.Query, err error) {
	query.Args = q.args()
	grouped := slices.ContainsFunc(q.Members, func(m Member) bool { return m.Group != q.Members[0].Group })
	var ofMembers string
	switch {
	case !q.Everyone:
		query.Scope, ofMembers = scopeOf(q.Members), ` AND entity_hash IN scope`
	case !grouped && len(q.Except) > 0:
		query.Scope, ofMembers = clickhouse.Within(q.Except), ` AND entity_hash NOT IN scope`
	}
	rows := q.probeRows(probes, ofMembers+q.Where.bind(query.Args))
	if source != fromProbes {
		rows = q.rollupRows(source, probes, ofMembers, query.Args)
	}

	var keys, keyTexts []string
	if q.Steps != nil {
		keys = append(keys, `step`)
	}
	for _, i := range q.ownKeys() {
		keys = append(keys, fmt.Sprint("key_", i))
		keyTexts = append(keyTexts, fmt.Sprintf(`ifNull(toString(key_%d), '')`, i))
	}
	if q.MeanPassRate {
		rows = q.byService(rows, keys)
	}
	group, step, from := `{group:UInt32}`, `toUInt32(0)`, `(`+rows.sql+`) AS checks`
	query.Args["group"] = q.Members[0].Group
	if q.Steps != nil {
		step = `step`
	}
	if grouped {
		members, err := membersTable(q.Members)
		if err != nil {
			return query, err
		}
		query.Tables = append(query.Tables, members)
		group, keys = `member_of`, append(keys, `member_of`)
		from += ` JOIN members USING (entity_hash)`
	}

	columns := append([]string{group, step, rows.source, rows.checks, rows.passed}, keyTexts...)
	if q.Services {
		columns = append(columns, rows.services)
	}
	if q.MeanPassRate {
		columns = append(columns, `avg(service_passed / service_checks)`)
	}
	if len(q.Quantiles) > 0 {
		columns = append(columns, `if(`+rows.timed+` = 0, [], `+fmt.Sprintf(rows.quantiles, quantileLevels(q.Quantiles, query.Args))+`)`)
	}
	query.SQL = `SELECT ` + strings.Join(columns, ", ") + ` FROM ` + from
	if len(keys) > 0 {
		query.SQL += ` GROUP BY ` + strings.Join(keys, ", ")
	}
	query.SQL += ` HAVING count() > 0`
	return query, nil
}

func (q CheckQuery) probeRows(probes, conditions string) checkRows {
	columns := `entity_hash, passed, latency_ms, ` + q.step() + ` AS step`
	for _, i := range q.ownKeys() {
		columns += fmt.Sprintf(`, %s AS key_%d`, checkDimensions[q.By[i]].sql, i)
	}
	return checkRows{
		sql:    `SELECT ` + columns + ` FROM ` + probes + ` WHERE ` + inPeriod + conditions,
		checks: `count()`, passed: `countIf(passed)`, source: `toUInt8(0)`, services: `uniqExact(entity_hash)`,
		timed: `count(latency_ms)`, quantiles: `quantilesExact(%s)(latency_ms)`,
	}
}

// byService sums up each service's rows first, as a mean of their pass rates needs.
func (q CheckQuery) byService(rows checkRows, keys []string) checkRows {
	by := strings.Join(append([]string{`entity_hash`}, keys...), ", ")
	columns := by + `, ` + rows.checks + ` AS service_checks, ` + rows.passed + ` AS service_passed, ` + rows.source + ` AS service_source`
	if len(q.Quantiles) > 0 {
		columns += `, groupArray(latency_ms) AS latencies`
	}
	return checkRows{
		sql:    `SELECT ` + columns + ` FROM (` + rows.sql + `) GROUP BY ` + by,
		checks: `sum(service_checks)`, passed: `sum(service_passed)`, source: `max(service_source)`, services: `count()`,
		timed: `sum(length(latencies))`, quantiles: `quantilesExactArray(%s)(latencies)`,
	}
}
