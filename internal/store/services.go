package store

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/fact"
)

// Terms holds what valid payment challenges asked for.
var Terms = Table[fact.Terms]{
	fact: "terms", table: "terms_facts", view: "terms_facts FINAL",
	entity: func(t *fact.Terms) fact.ID { return t.Entity },
	at:     func(t *fact.Terms) time.Time { return t.At },
	values: []column[fact.Terms]{
		col("x402_version", func(t *fact.Terms) uint8 { return t.Version }),
		col("offers", func(t *fact.Terms) string { return jsonText(t.Offers) }),
		col("changes", func(t *fact.Terms) []string { return texts(t.Changes) }),
	},
}

// Presences holds the standing of services in the x402 lists.
var Presences = Table[fact.Presence]{
	fact: "presence", table: "presence_facts", view: "presence_facts FINAL",
	entity: func(p *fact.Presence) fact.ID { return p.Entity },
	at:     func(p *fact.Presence) time.Time { return p.At },
	keys:   []column[fact.Presence]{col("source", func(p *fact.Presence) string { return string(p.Source) })},
	values: []column[fact.Presence]{
		col("last_seen_at", func(p *fact.Presence) *time.Time { return p.LastSeenAt }),
		col("calls", func(p *fact.Presence) *uint32 { return p.Calls }),
		col("payers", func(p *fact.Presence) *uint32 { return p.Payers }),
	},
}

// inScopeByThen is SQL for the facts of the scope that are dated at or before the parameter t.
const inScopeByThen = `entity_hash IN scope AND at <= {t:DateTime64(3, 'UTC')}`

func scopedAt(sql string, ids []fact.ID, t time.Time) query {
	return query{sql: sql, args: args{"t": t}, scope: within(ids)}
}

func byEntity[Row any](rows []Row, id func(*Row) fact.ID) map[fact.ID][]Row {
	grouped := map[fact.ID][]Row{}
	for i := range rows {
		grouped[id(&rows[i])] = append(grouped[id(&rows[i])], rows[i])
	}
	return grouped
}

// PresencesAt gives each list's newest word on each service.
func (s *Store) PresencesAt(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID][]fact.Presence, error) {
	q := scopedAt(`SELECT `+columnNames(Presences.columns())+` FROM presence_facts FINAL
		WHERE `+inScopeByThen+` ORDER BY at DESC LIMIT 1 BY entity_hash, source`, ids, t)
	q.needs = Presences.table
	rows, err := selectAll(ctx, s, q, func(p *fact.Presence) []any {
		return []any{(*string)(&p.Entity), &p.At, (*string)(&p.Source), &p.LastSeenAt, &p.Calls, &p.Payers}
	})
	return byEntity(rows, Presences.entity), err
}

// MarkSeen notes that a list had the services.
func (s *Store) MarkSeen(ctx context.Context, source fact.Source, ids []fact.ID, at time.Time) error {
	return insert(ctx, s, "list_sightings", ids, []column[fact.ID]{
		col("entity_hash", func(id *fact.ID) uint64 { return hashOf(*id) }),
		col("source", func(*fact.ID) string { return string(source) }),
		col("seen_at", func(*fact.ID) time.Time { return at }),
	})
}

// MarkUnseen records as gone from a list the services that it had, and that a complete pass did not find.
func (s *Store) MarkUnseen(ctx context.Context, source fact.Source, passStart, now time.Time) error {
	gone, err := selectAll(ctx, s, query{
		sql: `SELECT entity, toNullable(seen_at) FROM (
				SELECT entity_hash, entity, last_seen_at FROM presence_facts FINAL WHERE source = {source:String} ORDER BY at DESC LIMIT 1 BY entity_hash
			) AS p JOIN (
				SELECT entity_hash, seen_at FROM list_sightings FINAL WHERE source = {source:String} AND seen_at < {start:DateTime64(3, 'UTC')}
			) AS s USING entity_hash
			WHERE last_seen_at IS NULL`,
		args: args{"source": string(source), "start": passStart},
	}, func(p *fact.Presence) []any {
		p.Source, p.At = source, now
		return []any{(*string)(&p.Entity), &p.LastSeenAt}
	})
	if err != nil {
		return err
	}
	return Presences.Insert(ctx, s, gone)
}

// TermsHistory lists each service's newest terms at or before t, newest first.
func (s *Store) TermsHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]fact.Terms, error) {
	q := scopedAt(`SELECT `+columnNames(Terms.columns())+` FROM terms_facts FINAL
		WHERE `+inScopeByThen+` ORDER BY at DESC LIMIT {limit:UInt32} BY entity_hash`, ids, t)
	q.args["limit"] = perEntity
	history := map[fact.ID][]fact.Terms{}
	err := s.each(ctx, q, func(rows driver.Rows) error {
		var terms fact.Terms
		var changes []string
		err := rows.Scan((*string)(&terms.Entity), &terms.At, &terms.Version, jsonInto[[]fact.Offer]{&terms.Offers}, &changes)
		terms.Changes = named[fact.TermsChange](changes)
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
func (s *Store) TermsAt(ctx context.Context, ids []fact.ID, since, t time.Time) (map[fact.ID]*TrackedTerms, error) {
	q := scopedAt(`SELECT entity_hash, max(at), min(at), `+roomy("argMax(offers, at)", min(len(ids), bulkRows), 200)+`,
		toUInt32(countIf(notEmpty(changes) AND at > {since:DateTime64(3, 'UTC')}))
		FROM terms_facts FINAL WHERE `+inScopeByThen+` GROUP BY entity_hash`+inBatchOrder, ids, t)
	q.args["since"] = since
	var (
		hash  uint64
		terms TrackedTerms
	)
	tracked, byHash := make(map[fact.ID]*TrackedTerms, len(ids)), idsByHash(ids)
	fields := []any{&hash, &terms.At, &terms.Since, jsonInto[[]fact.Offer]{&terms.Offers}, &terms.Changes}
	err := s.eachOnShards(ctx, q, func(rows driver.Rows) error {
		err := rows.Scan(fields...)
		tracked[byHash[hash]] = new(terms)
		return err
	})
	return tracked, err
}

// ScheduleHistory lists each service's newest schedules at or before t, newest first.
func (s *Store) ScheduleHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]fact.Schedule, error) {
	q := scopedAt(`SELECT `+columnNames(Schedules.columns())+` FROM schedules_in_force
		WHERE `+inScopeByThen+` ORDER BY at DESC LIMIT {limit:UInt32} BY entity_hash`, ids, t)
	q.args["limit"] = perEntity
	rows, err := selectAll(ctx, s, q, scheduleFields)
	return byEntity(rows, Schedules.entity), err
}

// ChosenSchedules gives each service's newest schedule at or before t, but for those of no verdict and those under the given rules.
func (s *Store) ChosenSchedules(ctx context.Context, ids []fact.ID, t time.Time, without []string) ([]fact.Schedule, error) {
	q := scopedAt(`SELECT `+columnNames(Schedules.columns())+` FROM schedules_in_force
		WHERE `+inScopeByThen+` AND `+underOtherRule+` ORDER BY at DESC LIMIT 1 BY entity_hash`, ids, t)
	q.args["rules"], q.args["no_verdict"] = without, fact.NoVerdictRule("")
	return selectAll(ctx, s, q, scheduleFields)
}

const underOtherRule = `NOT has({rules:Array(String)}, rule) AND NOT startsWith(rule, {no_verdict:String})`

func scheduleFields(s *fact.Schedule) []any {
	return []any{(*string)(&s.Entity), &s.At, (*string)(&s.Interval), &s.Rule}
}

// ListedServices lists the services that have a listing, in the order in which their facts lie on disk.
func (s *Store) ListedServices(ctx context.Context) ([]fact.ID, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT any(entity) FROM listing_facts WHERE match(entity, '^(mcp|x402|service):') GROUP BY entity_hash ORDER BY entity_hash`,
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
}

// CatalogueChangedAt is when anything that the schedule depends on, probes aside, last arrived.
// Schedules under the scheduler's own rules do not count.
func (s *Store) CatalogueChangedAt(ctx context.Context, ownRules []string) (time.Time, error) {
	var at time.Time
	err := s.scanOne(ctx, query{args: args{"rules": ownRules, "no_verdict": fact.NoVerdictRule("")}, sql: `SELECT max(newest) FROM (
		SELECT max(stored_at) AS newest FROM listing_facts UNION ALL SELECT max(stored_at) FROM presence_facts
		UNION ALL SELECT max(stored_at) FROM opt_out_events UNION ALL SELECT max(stored_at) FROM correction_facts
		UNION ALL SELECT max(stored_at) FROM schedule_facts WHERE ` + underOtherRule + `)`}, &at)
	return at, err
}
