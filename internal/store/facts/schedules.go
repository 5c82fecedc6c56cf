package facts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Schedules holds the changes of check intervals.
var Schedules = Table[fact.Schedule]{
	FactType: "schedule", RawTable: "schedule_facts", InForce: "schedules_in_force",
	entity: func(s *fact.Schedule) fact.ID { return s.Entity },
	at:     func(s *fact.Schedule) time.Time { return s.At },
	values: []clickhouse.Column[fact.Schedule]{
		clickhouse.Col("check_interval", func(s *fact.Schedule) string { return string(s.Interval) }),
		clickhouse.Col("rule", func(s *fact.Schedule) string { return s.Rule }),
	},
}

// AddSchedules stores changes of check intervals.
func (s Store) AddSchedules(ctx context.Context, schedules []fact.Schedule) error {
	return Schedules.Insert(ctx, s.db, schedules)
}

// ScheduleHistory lists each service's newest schedules at or before t, newest first.
func (s Store) ScheduleHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]fact.Schedule, error) {
	q := ScopedAt(`SELECT `+clickhouse.ColumnNames(Schedules.Columns())+` FROM schedules_in_force
		WHERE `+InScopeByThen+` ORDER BY at DESC LIMIT {limit:UInt32} BY entity_hash`, ids, t)
	q.Args["limit"] = perEntity
	rows, err := clickhouse.SelectAll(ctx, s.db, q, scheduleFields)
	return byEntity(rows, Schedules.entity), err
}

// ChosenSchedules gives each service's newest schedule at or before t, but for those of no verdict and those under the given rules.
func (s Store) ChosenSchedules(ctx context.Context, ids []fact.ID, t time.Time, without []string) ([]fact.Schedule, error) {
	q := ScopedAt(`SELECT `+clickhouse.ColumnNames(Schedules.Columns())+` FROM schedules_in_force
		WHERE `+InScopeByThen+` AND `+underOtherRule+` ORDER BY at DESC LIMIT 1 BY entity_hash`, ids, t)
	q.Args["rules"], q.Args["no_verdict"] = without, fact.NoVerdictRule("")
	return clickhouse.SelectAll(ctx, s.db, q, scheduleFields)
}

const underOtherRule = `NOT has({rules:Array(String)}, rule) AND NOT startsWith(rule, {no_verdict:String})`

func scheduleFields(s *fact.Schedule) []any {
	return []any{(*string)(&s.Entity), &s.At, (*string)(&s.Interval), &s.Rule}
}

// CatalogueChangedAt is when anything that the schedule depends on, probes aside, last arrived.
// Schedules under the scheduler's own rules do not count.
func (s Store) CatalogueChangedAt(ctx context.Context, ownRules []string) (time.Time, error) {
	var at time.Time
	err := s.db.ScanOne(ctx, clickhouse.Query{Args: clickhouse.Args{"rules": ownRules, "no_verdict": fact.NoVerdictRule("")}, SQL: `SELECT max(newest) FROM (
		SELECT max(stored_at) AS newest FROM listing_facts UNION ALL SELECT max(stored_at) FROM presence_facts
		UNION ALL SELECT max(stored_at) FROM opt_out_events UNION ALL SELECT max(stored_at) FROM correction_facts
		UNION ALL SELECT max(stored_at) FROM schedule_facts WHERE ` + underOtherRule + `)`}, &at)
	return at, err
}

// RescheduledOptOuts lists the services that got a schedule within a span, and were ever stopped by an opt-out.
func (s Store) RescheduledOptOuts(ctx context.Context, stored clickhouse.Stored) ([]fact.ID, error) {
	// Most spans have no schedule, and that is quick to find out.
	var arrived bool
	err := s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT true FROM schedule_facts WHERE ` + clickhouse.StoredWithin + ` LIMIT 1`, Args: stored.Args()}, &arrived)
	if err != nil || !arrived {
		return nil, err
	}
	stopped := `rule = ` + clickhouse.Literal(fact.RuleOptedOut)
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT any(entity) AS id FROM schedule_facts WHERE ` + stopped + ` OR (` + clickhouse.StoredWithin + `)
			GROUP BY entity_hash HAVING max(` + stopped + `) AND max(` + clickhouse.StoredWithin + `) ORDER BY id`,
		Args: stored.Args(),
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
}
