package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/derive"
	"assay/internal/figures/groups"
	"assay/internal/figures/snapshot"
	"assay/internal/platform/wait"
	"assay/internal/store/analytics"
)

// grouping is one question, as checkGroups has it and as a plain query of the raw probes.
type grouping struct {
	name           string
	by             analytics.Dimension
	step           fact.Interval
	orderBy        string
	wanted         analytics.Wanted
	columns, keys  string
	joinsProviders bool
}

const dearestGrouping = "every measure by service and day"

var (
	medianAndP95 = []float64{0.5, 0.95}
	groupings    = []grouping{
		{name: "pass rate by provider and day", by: "PROVIDER", step: fact.Daily, orderBy: "CHECKS", columns: `avg(passed)`, keys: `provider, toDate(at)`, joinsProviders: true},
		{name: "checks by reason and day", by: "REASON", step: fact.Daily, orderBy: "CHECKS", columns: `countIf(passed)`, keys: `reason, toDate(at)`},
		{name: "pass rate by hour of the day", by: "HOUR_OF_DAY", orderBy: "KEY", columns: `avg(passed)`, keys: `toHour(at)`},
		{
			name: "exact p50 and p95 by provider", by: "PROVIDER", orderBy: "LATENCY_P95", wanted: analytics.Wanted{Quantiles: medianAndP95},
			columns: `quantilesExact(0.5, 0.95)(latency_ms)`, keys: `provider`, joinsProviders: true,
		},
		{
			name: "exact p50 and p95 by provider and day", by: "PROVIDER", step: fact.Daily, orderBy: "CHECKS", wanted: analytics.Wanted{Quantiles: medianAndP95},
			columns: `quantilesExact(0.5, 0.95)(latency_ms)`, keys: `provider, toDate(at)`, joinsProviders: true,
		},
		{
			name: "exact p50 and p95 by service", by: "ENTITY", orderBy: "LATENCY_P95", wanted: analytics.Wanted{Quantiles: medianAndP95},
			columns: `quantilesExact(0.5, 0.95)(latency_ms)`, keys: `entity_hash`,
		},
	}
	serviceFields = map[analytics.Dimension]row.Field{"ENTITY": row.ID, "PROVIDER": row.Provider}
)

// query asks for the largest page, with its totals.
func (g grouping) query(snap *snapshot.Snapshot) groups.CheckQuery {
	q := groups.CheckQuery{
		Services: slices.Collect(snap.Select(row.Filter{}.Services())), Everyone: true, Newest: true,
		By: []analytics.Dimension{g.by}, Fields: []row.Field{serviceFields[g.by]}, Paging: groups.Paging{OrderBy: g.orderBy, Size: 500},
		Period: analytics.Period{After: snap.At.Add(-entity.WindowLength), UpTo: snap.At}, OfTotal: &analytics.Wanted{}, OfGroups: &g.wanted,
	}
	if g.step != "" {
		q.Period.Steps = &analytics.Steps{Interval: g.step, First: g.step.SlotStart(q.Period.After), Last: snap.At}
		q.OfGroups, q.OfPoints = &analytics.Wanted{}, &g.wanted
	}
	return q
}

func (s *testbed) measureGroups(ctx context.Context) (err error) {
	loader := snapshot.NewLoader(derive.Deriver{Store: s.store}, clockwork.NewRealClock())
	if err := loader.Load(ctx); err != nil {
		return err
	}
	snap, err := loader.Current()
	if err != nil {
		return err
	}
	if err := s.conn.Exec(ctx, `CREATE OR REPLACE TABLE providers ENGINE = Memory AS SELECT entity_hash, provider FROM current_profiles`); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.conn.Exec(context.WithoutCancel(ctx), `DROP TABLE providers`)) }()
	for _, g := range groupings {
		if err := s.compareGrouping(ctx, snap, g); err != nil {
			return fmt.Errorf("%s: %w", g.name, err)
		}
	}
	return s.measureGroupMemory(ctx, snap)
}

// compareGrouping has the baseline add up its groups' checks, which both sides must agree on.
func (s *testbed) compareGrouping(ctx context.Context, snap *snapshot.Snapshot, g grouping) error {
	from := `probe_facts FINAL`
	if g.joinsProviders {
		from += ` JOIN providers USING (entity_hash)`
	}
	plain := fmt.Sprintf(`SELECT sum(checks + ignore(measured)) FROM (SELECT count() AS checks, %s AS measured FROM %s
		WHERE at > fromUnixTimestamp64Milli(%d) AND at <= fromUnixTimestamp64Milli(%d) GROUP BY %s)`,
		g.columns, from, snap.At.Add(-entity.WindowLength).UnixMilli(), snap.At.UnixMilli(), g.keys)
	var (
		ours   groups.Result[groups.CheckMeasures]
		theirs uint64
	)
	times, err := s.timeInTurn(ctx, nil, func() (err error) {
		ours, err = groups.Checks(ctx, s.store.Analytics, g.query(snap))
		return err
	}, func() error { return s.conn.QueryRow(ctx, plain).Scan(&theirs) })
	if err != nil {
		return err
	}
	if uint64(ours.Total.Checks) != theirs {
		return fmt.Errorf("the groups have %d checks, and those of the plain query %d", ours.Total.Checks, theirs)
	}
	s.results.compare(g.name, seconds, times[0].Seconds(), times[1].Seconds())
	return nil
}

// measureGroupMemory watches ClickHouse answer the dearest sort of query that the limits allow at full size.
func (s *testbed) measureGroupMemory(ctx context.Context, snap *snapshot.Snapshot) error {
	everything := analytics.Wanted{Services: true, MeanPassRate: true, Quantiles: []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.95, 0.99}}
	q := grouping{by: "ENTITY", step: fact.Daily, orderBy: "LATENCY_P95", wanted: everything}.query(snap)
	q.OfTotal, q.OfGroups = &everything, &everything
	watching, stop := context.WithCancel(ctx)
	peak := make(chan int64)
	go func() {
		var most int64
		for range wait.Rounds(watching, 20*time.Millisecond) {
			var now int64
			if err := s.conn.QueryRow(ctx, `SELECT max(peak_memory_usage) FROM system.processes`).Scan(&now); err != nil {
				log.Print(err)
			}
			most = max(most, now)
		}
		peak <- most
	}()
	began := time.Now()
	_, err := groups.Checks(ctx, s.store.Analytics, q)
	took := time.Since(began)
	stop()
	if most := <-peak; err == nil {
		s.results.state(dearestGrouping, seconds, took.Seconds())
		s.results.state("its peak of memory in ClickHouse", megabytes, float64(most)/1e6)
	}
	return err
}
