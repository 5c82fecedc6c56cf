package journal

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
	"assay/internal/store/clickhouse"
)

var incidentColumns = []clickhouse.Column[incident.Incident]{
	clickhouse.Field("entity", func(i *incident.Incident) *string { return (*string)(&i.Entity) }),
	clickhouse.Field("started_at", func(i *incident.Incident) *time.Time { return &i.Start }),
	clickhouse.Field("opened_at", func(i *incident.Incident) *time.Time { return &i.OpenedAt }),
	clickhouse.Field("ended_at", func(i *incident.Incident) **time.Time { return &i.End }),
	clickhouse.Field("resolved_at", func(i *incident.Incident) **time.Time { return &i.ResolvedAt }),
	clickhouse.Field("reason", func(i *incident.Incident) *string { return &i.Reason }),
	clickhouse.Field("imported", func(i *incident.Incident) *bool { return &i.Imported }),
	clickhouse.Field("retracted", func(i *incident.Incident) *bool { return &i.Retracted }),
}

// SaveIncidents stores incidents as they followed from the checks at computedAt. Of two versions, the one computed later stands.
func (s Store) SaveIncidents(ctx context.Context, incidents []incident.Incident, computedAt time.Time) error {
	version := clickhouse.Col("computed_at", func(*incident.Incident) time.Time { return computedAt })
	return clickhouse.Insert(ctx, s.db, "incident_log", incidents, append([]clickhouse.Column[incident.Incident]{version}, incidentColumns...))
}

func (s Store) selectIncidents(ctx context.Context, q clickhouse.Query) ([]incident.Incident, error) {
	q.SQL = `SELECT ` + clickhouse.ColumnNames(incidentColumns) + ` FROM incident_log FINAL WHERE ` + q.SQL
	return clickhouse.SelectColumns(ctx, s.db, q, incidentColumns)
}

// UnresolvedBefore gives each service's incidents that were not resolved before t, oldest first.
func (s Store) UnresolvedBefore(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID][]incident.Incident, error) {
	all, err := s.selectIncidents(ctx, clickhouse.Query{
		SQL:  `entity_hash IN scope AND NOT retracted AND (resolved_at IS NULL OR resolved_at >= {t:DateTime64(3, 'UTC')}) ORDER BY started_at`,
		Args: clickhouse.Args{"t": t}, Scope: clickhouse.Within(ids),
	})
	return incidentsByEntity(all), err
}

func incidentsByEntity(all []incident.Incident) map[fact.ID][]incident.Incident {
	byEntity := map[fact.ID][]incident.Incident{}
	for _, i := range all {
		byEntity[i.Entity] = append(byEntity[i.Entity], i)
	}
	return byEntity
}

// ChangedIncidents lists those that were stored after a moment and opened after another, oldest first and the retracted last.
// An older one is listed if it has ended, since someone may have been told that it was open. Imported ones are left out.
func (s Store) ChangedIncidents(ctx context.Context, storedAfter, openedAfter time.Time) ([]incident.Incident, error) {
	const arrived = `stored_at > fromUnixTimestamp64Micro({stored_after:Int64})`
	return s.selectIncidents(ctx, clickhouse.Query{
		SQL: `entity_hash IN (SELECT entity_hash FROM incident_log WHERE ` + arrived + `) AND ` + arrived + ` AND NOT imported
			AND (opened_at > {opened_after:DateTime64(3, 'UTC')} OR resolved_at IS NOT NULL OR retracted) ORDER BY retracted, started_at, entity`,
		Args: clickhouse.Args{"stored_after": storedAfter.UnixMicro(), "opened_after": openedAfter},
	})
}

// IncidentQuery picks incidents as they stood at a moment.
type IncidentQuery struct {
	At       time.Time
	Entities []fact.ID // nil for all
	Open     *bool
}

func (q IncidentQuery) where() clickhouse.Query {
	sql := `NOT retracted AND opened_at <= {t:DateTime64(3, 'UTC')}`
	if q.Entities != nil {
		sql += ` AND entity_hash IN scope`
	}
	args := clickhouse.Args{"t": q.At}
	if q.Open != nil {
		sql += ` AND ifNull(resolved_at > {t:DateTime64(3, 'UTC')}, true) = {open:Bool}`
		args["open"] = *q.Open
	}
	return clickhouse.Query{SQL: sql, Args: args, Scope: clickhouse.UnlessNil(q.Entities)}
}

func (s Store) incidentsAt(ctx context.Context, q clickhouse.Query, t time.Time) ([]incident.Incident, error) {
	all, err := s.selectIncidents(ctx, q)
	for i := range all {
		if all[i].ResolvedAt != nil && all[i].ResolvedAt.After(t) {
			all[i].End, all[i].ResolvedAt = nil, nil
		}
	}
	return all, err
}

// IncidentCount is how many incidents one service had.
type IncidentCount struct {
	Entity fact.ID
	Count  uint32
}

// CountIncidents counts them by service.
func (s Store) CountIncidents(ctx context.Context, picked IncidentQuery) ([]IncidentCount, error) {
	q := picked.where()
	q.SQL = `SELECT any(entity), toUInt32(count()) FROM incident_log FINAL WHERE ` + q.SQL + ` GROUP BY entity_hash`
	return clickhouse.SelectAll(ctx, s.db, q, func(c *IncidentCount) []any { return []any{(*string)(&c.Entity), &c.Count} })
}

// Incidents lists a page of them, newest first. It begins after the incident with the key of after, unless that is nil.
func (s Store) Incidents(ctx context.Context, picked IncidentQuery, after *incident.Incident, limit int) ([]incident.Incident, error) {
	q := picked.where()
	if after != nil {
		q.SQL += ` AND (started_at, entity) < ({start:DateTime64(3, 'UTC')}, {entity:String})`
		q.Args["start"], q.Args["entity"] = after.Start, string(after.Entity)
	}
	q.SQL += ` ORDER BY started_at DESC, entity DESC LIMIT {limit:UInt32}`
	q.Args["limit"] = limit
	return s.incidentsAt(ctx, q, picked.At)
}

// IncidentHistory gives each service's newest incidents as they stood at t, newest first.
func (s Store) IncidentHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]incident.Incident, error) {
	q := IncidentQuery{At: t, Entities: append([]fact.ID{}, ids...)}.where()
	q.SQL += ` ORDER BY started_at DESC LIMIT {limit:UInt32} BY entity_hash`
	q.Args["limit"] = perEntity
	all, err := s.incidentsAt(ctx, q, t)
	return incidentsByEntity(all), err
}

// PrefixIncidents sums up a span's incidents of the ids with one prefix.
type PrefixIncidents struct {
	Prefix                      string
	Opened, Resolved, StillOpen uint64
	MedianSeconds               int64 // from start to end, of those resolved
}

// IncidentsByPrefix sums up the incidents that were open at some time in a span.
func (s Store) IncidentsByPrefix(ctx context.Context, span clickhouse.Span) ([]PrefixIncidents, error) {
	return clickhouse.SelectAll(ctx, s.db, span.Query(`
		WITH ifNull(resolved_at < {end:DateTime64(3, 'UTC')}, false) AS over
		SELECT substringIndex(entity, ':', 1) AS prefix, countIf(opened_at >= {start:DateTime64(3, 'UTC')}), countIf(over), countIf(NOT over),
			quantileExactIf(0.5)(dateDiff('second', started_at, assumeNotNull(ended_at)), over)
		FROM incident_log FINAL
		WHERE NOT retracted AND opened_at < {end:DateTime64(3, 'UTC')} AND ifNull(resolved_at >= {start:DateTime64(3, 'UTC')}, true)
		GROUP BY prefix`), func(p *PrefixIncidents) []any {
		return []any{&p.Prefix, &p.Opened, &p.Resolved, &p.StillOpen, &p.MedianSeconds}
	})
}

// IncidentCheckpoint is the time up to which stored probes have been looked at for incidents.
func (s Store) IncidentCheckpoint(ctx context.Context) (time.Time, error) {
	return s.checkpoint(ctx, "incident_checkpoint")
}

// SaveIncidentCheckpoint moves that time on.
func (s Store) SaveIncidentCheckpoint(ctx context.Context, watermark time.Time) error {
	return s.saveCheckpoint(ctx, "incident_checkpoint", watermark)
}
