package resolver

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/internal/store/journal"
)

func (r queryResolver) Incidents(ctx context.Context, entities []string, open *bool, first *int, after *string, asOf *time.Time, monitored *bool,
) (*model.IncidentConnection, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	last, err := parseIncidentID(valueOr(after, ""))
	if err != nil {
		return nil, err
	}
	snap, err := r.snapshotAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	q := journal.IncidentQuery{At: r.momentOf(snap), Open: open}
	if q.Entities, err = storedIDs(snap, entities); err != nil {
		return nil, err
	}
	counts, err := r.Store.Journal.CountIncidents(ctx, q)
	if err != nil {
		return nil, err
	}
	page := &model.IncidentConnection{PageInfo: &model.PageInfo{HasPreviousPage: last != nil}}
	q.Entities = []fact.ID{}
	for _, counted := range counts {
		if e := snap.Entity(counted.Entity); e != nil && valueOr(monitored, e.Monitored()) == e.Monitored() {
			q.Entities = append(q.Entities, counted.Entity)
			page.TotalCount += int(counted.Count)
		}
	}
	found, err := r.Store.Journal.Incidents(ctx, q, last, size+1)
	page.PageInfo.HasNextPage = len(found) > size
	found = found[:min(len(found), size)]
	for i, e := range listedTogether(snap, convertAll(found, func(i incident.Incident) *entity.Entity { return snap.Entity(i.Entity) })) {
		page.Nodes = append(page.Nodes, incidentOf(found[i], e, q.At))
	}
	if len(found) > 0 {
		page.PageInfo.StartCursor, page.PageInfo.EndCursor = &page.Nodes[0].ID, &page.Nodes[len(found)-1].ID
	}
	return page, err
}

// storedIDs gives the ids under which the entities' facts may be stored. It is nil for none.
func storedIDs(snap *snapshot.Snapshot, texts []string) (ids []fact.ID, err error) {
	if err := atMost("the number of entities", len(texts), maxPage); err != nil {
		return nil, err
	}
	for _, text := range texts {
		id, err := parseID(text)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
		if e := snap.Entity(id); e != nil {
			ids = append(ids, e.StoredIDs()...)
		}
	}
	return ids, nil
}

func incidentOf(i incident.Incident, e *model.Entity, now time.Time) model.Incident {
	// Nobody knows whether a service that is no longer checked is still down.
	if w := e.Window; w != nil && w.LastCheckedAt != nil && w.Health != entity.Failing && w.Health != entity.Passing {
		now = *w.LastCheckedAt
	}
	return model.Incident{
		ID: strconv.FormatInt(i.Start.UnixMilli(), 10) + "/" + string(i.Entity), Entity: e, Start: i.Start, End: i.End,
		DurationSeconds: int(valueOr(i.End, now).Sub(i.Start).Seconds()), Reason: model.Explained(i.Reason),
	}
}

// parseIncidentID gives an incident with only its key, or nil for no text.
func parseIncidentID(text string) (*incident.Incident, error) {
	if text == "" {
		return nil, nil
	}
	start, id, _ := strings.Cut(text, "/")
	ms, err := strconv.ParseInt(start, 10, 64)
	if err != nil || id == "" || checkMoment("after", time.UnixMilli(ms)) != nil {
		return nil, apierror.New(apierror.BadCursor, notACursor)
	}
	return &incident.Incident{Entity: fact.ID(id), Start: time.UnixMilli(ms).UTC()}, nil
}

func (r serviceResolver) Incidents(ctx context.Context, s *model.Service, first *int) ([]model.Incident, error) {
	history, err := serviceHistory(ctx, s, s.Of.Snapshot.At, first, r.Store.Journal.IncidentHistory)
	return convertAll(history, func(i incident.Incident) model.Incident { return incidentOf(i, s.Of, s.Of.Snapshot.At) }), err
}

func (r queryResolver) Monitors(ctx context.Context, first *int, after *string, asOf *time.Time) ([]model.Monitor, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	snap, err := r.snapshotAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	type key struct{}
	all := snapshot.ProfileMemo(snap, key{}, func() []fact.ID { return sortedIDs(snap.Select(row.Filter{}.Saying(row.Monitored, true))) })
	for len(all) > 0 && string(all[0]) <= valueOr(after, "") {
		all = all[1:]
	}
	listed := model.Entities(snap, convertAll(all[:min(len(all), size)], snap.Entity))
	monitors := make([]model.Monitor, len(listed))
	for i := range listed {
		monitor, err := entityResolver(r).Monitor(ctx, &listed[i])
		if err != nil {
			return nil, err
		}
		monitors[i] = *monitor
	}
	return monitors, nil
}

// monitorFacts is what is read for the monitors of one list.
type monitorFacts struct {
	at        time.Time
	checks    map[fact.ID][]fact.Probe
	incidents map[fact.ID][]incident.Incident
}

func (r entityResolver) Monitor(ctx context.Context, e *model.Entity) (*model.Monitor, error) {
	if !e.Monitored() {
		return nil, nil
	}
	type key struct{}
	read, err := model.Batched(e, key{}, func(entities []*entity.Entity) (monitorFacts, error) {
		return r.monitorFacts(ctx, entities, r.momentOf(e.Snapshot))
	})
	if err != nil {
		return nil, err
	}
	id, details := e.Entity.ID, e.Entity.Service.Monitor
	checks := slices.DeleteFunc(slices.Clone(read.checks[id]), func(p fact.Probe) bool { return read.at.Sub(p.At) > details.RecentFor() })
	slices.SortFunc(checks, func(a, b fact.Probe) int { return strings.Compare(a.Location, b.Location) })
	monitor := &model.Monitor{Entity: e, URL: details.URL, EverySeconds: details.EverySeconds, LastChecks: convertAll(checks, probeOf)}
	if history := read.incidents[id]; len(history) > 0 {
		monitor.LastIncident = new(incidentOf(history[0], e, read.at))
	}
	switch {
	case len(checks) == 0:
		monitor.State = model.MonitorStateUnknown
	case monitor.LastIncident != nil && monitor.LastIncident.End == nil:
		monitor.State = model.MonitorStateDown
	case slices.ContainsFunc(checks, func(p fact.Probe) bool { return !p.Passed }):
		monitor.State = model.MonitorStateDegraded
	default:
		monitor.State = model.MonitorStateUp
	}
	return monitor, nil
}

func (r *Resolver) monitorFacts(ctx context.Context, entities []*entity.Entity, at time.Time) (read monitorFacts, err error) {
	var ids []fact.ID
	var reach time.Duration
	for _, e := range entities {
		if e.Monitored() {
			ids = append(ids, e.ID)
			reach = max(reach, e.Service.Monitor.RecentFor())
		}
	}
	read.at = at
	if read.checks, err = r.Store.Facts.LastChecks(ctx, ids, at.Add(-reach), at, 1); err != nil {
		return read, err
	}
	read.incidents, err = r.Store.Journal.IncidentHistory(ctx, ids, at, 1)
	return read, err
}
