package facts

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Terms holds what valid payment challenges asked for.
var Terms = Table[fact.Terms]{
	Fact: "terms", Name: "terms_facts", View: "terms_facts FINAL",
	entity: func(t *fact.Terms) fact.ID { return t.Entity },
	at:     func(t *fact.Terms) time.Time { return t.At },
	values: []clickhouse.Column[fact.Terms]{
		clickhouse.Col("x402_version", func(t *fact.Terms) uint8 { return t.Version }),
		clickhouse.Col("offers", func(t *fact.Terms) string { return clickhouse.JSONText(t.Offers) }),
		clickhouse.Col("changes", func(t *fact.Terms) []string { return clickhouse.Texts(t.Changes) }),
	},
}

// Presences holds the standing of services in the x402 lists.
var Presences = Table[fact.Presence]{
	Fact: "presence", Name: "presence_facts", View: "presence_facts FINAL",
	entity: func(p *fact.Presence) fact.ID { return p.Entity },
	at:     func(p *fact.Presence) time.Time { return p.At },
	keys:   []clickhouse.Column[fact.Presence]{clickhouse.Col("source", func(p *fact.Presence) string { return string(p.Source) })},
	values: []clickhouse.Column[fact.Presence]{
		clickhouse.Col("last_seen_at", func(p *fact.Presence) *time.Time { return p.LastSeenAt }),
		clickhouse.Col("calls", func(p *fact.Presence) *uint32 { return p.Calls }),
		clickhouse.Col("payers", func(p *fact.Presence) *uint32 { return p.Payers }),
	},
}

// InScopeByThen is SQL for the facts of the scope that are dated at or before the parameter t.
const InScopeByThen = `entity_hash IN scope AND at <= {t:DateTime64(3, 'UTC')}`

func ScopedAt(sql string, ids []fact.ID, t time.Time) clickhouse.Query {
	return clickhouse.Query{SQL: sql, Args: clickhouse.Args{"t": t}, Scope: clickhouse.Within(ids)}
}

func byEntity[Row any](rows []Row, id func(*Row) fact.ID) map[fact.ID][]Row {
	grouped := map[fact.ID][]Row{}
	for i := range rows {
		grouped[id(&rows[i])] = append(grouped[id(&rows[i])], rows[i])
	}
	return grouped
}

// PresencesAt gives each list's newest word on each service.
func (s Store) PresencesAt(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID][]fact.Presence, error) {
	q := ScopedAt(`SELECT `+clickhouse.ColumnNames(Presences.Columns())+` FROM presence_facts FINAL
		WHERE `+InScopeByThen+` ORDER BY at DESC LIMIT 1 BY entity_hash, source`, ids, t)
	rows, err := clickhouse.SelectAll(ctx, s.db, q, func(p *fact.Presence) []any {
		return []any{(*string)(&p.Entity), &p.At, (*string)(&p.Source), &p.LastSeenAt, &p.Calls, &p.Payers}
	})
	return byEntity(rows, Presences.entity), err
}

// MarkSeen notes that a list had the services.
func (s Store) MarkSeen(ctx context.Context, source fact.Source, ids []fact.ID, at time.Time) error {
	return clickhouse.Insert(ctx, s.db, "list_sightings", ids, []clickhouse.Column[fact.ID]{
		clickhouse.Col("entity_hash", func(id *fact.ID) uint64 { return clickhouse.HashOf(*id) }),
		clickhouse.Col("source", func(*fact.ID) string { return string(source) }),
		clickhouse.Col("seen_at", func(*fact.ID) time.Time { return at }),
	})
}

// MarkUnseen records as gone from a list the services that it had, and that a complete pass did not find.
func (s Store) MarkUnseen(ctx context.Context, source fact.Source, passStart, now time.Time) error {
	gone, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT entity, toNullable(seen_at) FROM (
				SELECT entity_hash, entity, last_seen_at FROM presence_facts FINAL WHERE source = {source:String} ORDER BY at DESC LIMIT 1 BY entity_hash
			) AS p JOIN (
				SELECT entity_hash, seen_at FROM list_sightings FINAL WHERE source = {source:String} AND seen_at < {start:DateTime64(3, 'UTC')}
			) AS s USING entity_hash
			WHERE last_seen_at IS NULL`,
		Args: clickhouse.Args{"source": string(source), "start": passStart},
	}, func(p *fact.Presence) []any {
		p.Source, p.At = source, now
		return []any{(*string)(&p.Entity), &p.LastSeenAt}
	})
	if err != nil {
		return err
	}
	return Presences.Insert(ctx, s.db, gone)
}

// TermsHistory lists each service's newest terms at or before t, newest first.
func (s Store) TermsHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]fact.Terms, error) {
	q := ScopedAt(`SELECT `+clickhouse.ColumnNames(Terms.Columns())+` FROM terms_facts FINAL
		WHERE `+InScopeByThen+` ORDER BY at DESC LIMIT {limit:UInt32} BY entity_hash`, ids, t)
	q.Args["limit"] = perEntity
	history := map[fact.ID][]fact.Terms{}
	err := s.db.Each(ctx, q, func(rows driver.Rows) error {
		var terms fact.Terms
		var changes []string
		err := rows.Scan((*string)(&terms.Entity), &terms.At, &terms.Version, clickhouse.JSONInto(&terms.Offers), &changes)
		terms.Changes = clickhouse.Named[fact.TermsChange](changes)
		history[terms.Entity] = append(history[terms.Entity], terms)
		return err
	})
	return history, err
}

// TrackedTerms is a service's newest terms, with how long they have been tracked and how often they changed.
type TrackedTerms struct {
	At, Since time.Time
	Offers    []fact.Offer
	Changes   uint32
}

// TermsAt gives the terms in force at t, and counts the changes after since.
func (s Store) TermsAt(ctx context.Context, ids []fact.ID, since, t time.Time) (map[fact.ID]*TrackedTerms, error) {
	q := ScopedAt(`SELECT entity_hash, max(at), min(at), argMax(offers, at),
		toUInt32(countIf(notEmpty(changes) AND at > {since:DateTime64(3, 'UTC')}))
		FROM terms_facts FINAL WHERE `+InScopeByThen+` GROUP BY entity_hash`+clickhouse.InBatchOrder, ids, t)
	q.Args["since"] = since
	var (
		hash  uint64
		terms TrackedTerms
	)
	tracked, byHash := make(map[fact.ID]*TrackedTerms, len(ids)), clickhouse.IDsByHash(ids)
	fields := []any{&hash, &terms.At, &terms.Since, clickhouse.JSONInto(&terms.Offers), &terms.Changes}
	err := s.db.EachOnShards(ctx, q, func(rows driver.Rows) error {
		err := rows.Scan(fields...)
		tracked[byHash[hash]] = new(terms)
		return err
	})
	return tracked, err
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

// ListedServices lists the services that have a listing, in the order in which their facts lie on disk.
func (s Store) ListedServices(ctx context.Context) ([]fact.ID, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT any(entity) FROM listing_facts WHERE match(entity, '^(mcp|x402|service):') GROUP BY entity_hash ORDER BY entity_hash`,
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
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

// AddSchedules stores changes of check intervals.
func (s Store) AddSchedules(ctx context.Context, schedules []fact.Schedule) error {
	return Schedules.Insert(ctx, s.db, schedules)
}
