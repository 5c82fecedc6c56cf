package alert

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
	"assay/internal/figures/snapshot"
	"assay/internal/store/journal"
)

const (
	changesPerStep = 5000
	// figuresLag is how long a filter waits for the figures to have a new service.
	figuresLag = time.Minute
)

// about is an event with only its entity, provider and link.
func (s *Service) about(id fact.ID, e *entity.Entity) notice.Event {
	base := strings.TrimRight(s.BaseURL, "/")
	if id == "" {
		return notice.Event{Link: base + "/status"}
	}
	event := notice.Event{Entity: id, Provider: id.Provider(), Link: base + "/entity?id=" + url.QueryEscape(string(id))}
	if e != nil {
		event.Provider = e.Provider
	}
	return event
}

// readIncidents reads them from their own table, since the feed has them only after the next refresh.
// Like the tracker it reads beyond the watermark, and reads that part again next time.
func (d *dispatcher) readIncidents(ctx context.Context, snap *snapshot.Snapshot, now time.Time) error {
	_, mark, err := d.Store.DB.Watermark(ctx)
	if err != nil || len(d.alerts) == 0 {
		return err
	}
	storedAfter, openedAfter := mark, now
	for _, a := range d.alerts {
		storedAfter = slices.MinFunc([]time.Time{storedAfter, a.Watermark}, time.Time.Compare)
		openedAfter = slices.MinFunc([]time.Time{openedAfter, a.Horizon}, time.Time.Compare)
	}
	changed, err := d.Store.Journal.ChangedIncidents(ctx, storedAfter, openedAfter)
	if err != nil {
		return err
	}
	for _, a := range d.alerts {
		undecided := false
		for _, i := range changed {
			e := entityOf(snap, i.Entity)
			undecided = undecided || a.filter != nil && e == nil && now.Sub(i.OpenedAt) < figuresLag
			if a.Wants(fact.ChangeIncidentOpened) && (a.Services[i.Entity] != nil || a.covers(i.Entity, e)) {
				a.Observe(i, d.about(i.Entity, e), now)
			}
		}
		if !undecided {
			a.Watermark = mark
		}
	}
	return nil
}

func (d *dispatcher) readFeed(ctx context.Context, snap *snapshot.Snapshot, now time.Time) error {
	head, err := d.Store.Journal.ChangeHead(ctx)
	q := journal.ChangeQuery{After: head, UpTo: head, Limit: changesPerStep, Types: []fact.ChangeType{fact.ChangeCutOff, fact.ChangeReconnected}}
	for _, a := range d.alerts {
		q.After = min(q.After, a.Cursor)
		q.Types = append(q.Types, a.Events...)
	}
	if err != nil || q.After == head {
		return err
	}
	q.Types = slices.DeleteFunc(q.Types, func(t fact.ChangeType) bool {
		return t == fact.ChangeIncidentOpened || t == fact.ChangeIncidentResolved
	})
	changes, err := d.Store.Journal.Changes(ctx, q)
	if err != nil {
		return err
	}
	if len(changes) == changesPerStep {
		head = changes[len(changes)-1].Sequence
	}
	for _, c := range changes {
		e := entityOf(snap, c.Entity)
		if e == nil && c.Type == fact.ChangeAdded && now.Sub(c.RecordedAt).Abs() < figuresLag && c.At.After(snap.At) {
			head = c.Sequence - 1 // the feed's writer has newer figures than this process
			break
		}
		if err := d.tell(ctx, c, e, now); err != nil {
			return err
		}
	}
	for _, a := range d.alerts {
		a.Cursor = max(a.Cursor, head)
	}
	return nil
}

func (d *dispatcher) tell(ctx context.Context, c fact.Change, e *entity.Entity, now time.Time) error {
	hearing := slices.DeleteFunc(slices.Clone(d.alerts), func(a *alert) bool {
		return c.Sequence <= a.Cursor || !a.Wants(c.Type) || !c.At.After(a.Horizon) || c.Entity != "" && !a.covers(c.Entity, e) || !a.wantsTerms(c)
	})
	if len(hearing) == 0 {
		return nil
	}
	if imported, err := d.imported(ctx, c); err != nil || imported {
		return err
	}
	event := notice.OfChange(c, d.about(c.Entity, e))
	if c.Type == fact.ChangeTerms {
		history, err := d.Store.Facts.TermsHistory(ctx, []fact.ID{c.Entity}, c.At, 2)
		if err != nil {
			return err
		}
		if terms := history[c.Entity]; len(terms) == 2 && len(terms[0].Offers) > 0 {
			event.Values = notice.TermsValues(terms[1], terms[0], d.settings.Payments.Known())
		}
	}
	for _, a := range hearing {
		a.Add(event, now)
	}
	return nil
}

func (a *alert) wantsTerms(c fact.Change) bool {
	return c.Type != fact.ChangeTerms || len(a.terms) == 0 ||
		slices.ContainsFunc(strings.Split(c.Detail, ", "), func(sort string) bool { return slices.Contains(a.terms, fact.TermsChange(sort)) })
}

// imported tells a change that comes from an import, however recent its date.
func (d *dispatcher) imported(ctx context.Context, c fact.Change) (bool, error) {
	ids := []fact.ID{c.Entity}
	switch c.Type {
	case fact.ChangeFailing, fact.ChangePassing:
		probes, err := d.Store.Facts.ProbeHistory(ctx, ids, c.At, 1)
		return len(probes[c.Entity]) > 0 && probes[c.Entity][0].Verb == "", err
	case fact.ChangeTools:
		tools, err := d.Store.Facts.ToolsAt(ctx, ids, c.At)
		return tools[c.Entity].Source != fact.SourceConnectionCheck, err
	default:
		return false, nil
	}
}
