package alert

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"assay/internal/config"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
	"assay/internal/figures/snapshot"
	"assay/internal/platform/wait"
	"assay/internal/publish/alert/targets"
	"assay/internal/store/journal"
)

const (
	saveEvery = time.Minute
	// An event is history if it comes over lateAfter after its time. What Assay missed while it was stopped, it tells
	// in the first catchUpFor, back to longestStop.
	lateAfter, catchUpFor, longestStop = time.Hour, 10 * time.Minute, 24 * time.Hour
	// A new alert also tells what the first checks of this start have just found.
	newAlertReach = time.Minute
)

// dispatcher is one turn with the lease, under one configuration.
type dispatcher struct {
	*Service
	settings         *config.Config
	alerts           []*alert
	began, lastSaved time.Time
}

// alert is one alert at work.
type alert struct {
	*notice.State
	terms  []fact.TermsChange
	named  map[fact.ID]bool // the entities that it is about, unless it has a filter
	filter func(*entity.Entity) bool
	queues []*queue
}

// covers takes the entity as it is shown, or as it was stored if it is no longer; nil if the figures do not have it yet.
func (a *alert) covers(id fact.ID, e *entity.Entity) bool {
	if a.filter != nil {
		return e != nil && a.filter(e)
	}
	return a.named[id] || e != nil && slices.ContainsFunc(e.StoredIDs(), func(id fact.ID) bool { return a.named[id] })
}

func entityOf(snap *snapshot.Snapshot, id fact.ID) *entity.Entity {
	if e := cmp.Or(snap.Entity(id), snap.Stored(id)); e != nil && e.Exists() {
		return e
	}
	return nil
}

// open reads each alert's state and outbox.
func (s *Service) open(ctx context.Context, settings *config.Config) (*dispatcher, error) {
	d := &dispatcher{Service: s, settings: settings, began: s.Clock.Now()}
	filters, err := s.Filters(settings)
	if err != nil {
		return nil, err
	}
	states, err := s.Store.Journal.AlertStates(ctx)
	if err != nil {
		return nil, err
	}
	head, err := s.Store.Journal.ChangeHead(ctx)
	if err != nil {
		return nil, err
	}
	for i, own := range settings.Alerts {
		state := cmp.Or(states[own.Name], &notice.State{Cursor: head, Watermark: time.Unix(0, 0), Horizon: d.began.Add(-newAlertReach)})
		state.Cursor = min(state.Cursor, head) // a restored feed may be behind
		a, err := d.newAlert(i, state, filters[own.Name])
		if err != nil {
			return nil, err
		}
		if err := s.Store.Journal.SaveDeliveries(ctx, a.takeUnsent()...); err != nil {
			return nil, err
		}
		d.alerts = append(d.alerts, a)
	}
	return d, d.loadOutbox(ctx)
}

func (d *dispatcher) newAlert(index int, state *notice.State, filter func(*entity.Entity) bool) (*alert, error) {
	own := d.settings.Alerts[index].WithDefaults()
	state.Rule = notice.Rule{Name: own.Name, Events: own.Events, GroupWait: own.GroupWait.Value(), GroupInterval: own.GroupInterval.Value()}
	a := &alert{State: state, terms: own.TermsChanges, filter: filter, named: map[fact.ID]bool{}}
	for _, id := range own.Entities {
		a.named[id] = true
	}
	if own.Entities == nil {
		for _, m := range d.settings.Monitors {
			a.named[m.ID] = true
		}
	}
	all, err := targets.Of(d.settings, index, d.Clock)
	for _, target := range all {
		a.queues = append(a.queues, &queue{Service: d.Service, Target: target, alert: own.Name, woken: wait.NewSignal()})
	}
	return a, err
}

// loadOutbox queues what waits, to be tried at once: a start or SIGHUP often comes with a mended target.
func (d *dispatcher) loadOutbox(ctx context.Context) error {
	pending, err := d.Store.Journal.Deliveries(ctx, journal.DeliveryQuery{Status: notice.Pending, Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	slices.Reverse(pending)
	for _, a := range d.alerts {
		if pending, err = d.enqueue(ctx, a, pending); err != nil {
			return err
		}
	}
	for i := range pending {
		pending[i].Status, pending[i].Outcome, pending[i].NextAttemptAt = notice.Failed, "the config file no longer has this target", nil
	}
	return d.Store.Journal.SaveDeliveries(ctx, pending...)
}

// enqueue hands stored deliveries to the alert's queues, and gives those that are for none of them.
func (d *dispatcher) enqueue(ctx context.Context, a *alert, deliveries []notice.Delivery) ([]notice.Delivery, error) {
	var dropped []notice.Delivery
	firing := a.Firing()
	for _, q := range a.queues {
		var own, others []notice.Delivery
		for _, delivery := range deliveries {
			if delivery.Notice.Alert == a.Name && delivery.Target == q.Kind {
				own = append(own, delivery)
			} else {
				others = append(others, delivery)
			}
		}
		dropped, deliveries = append(dropped, q.push(own, firing)...), others
	}
	return deliveries, d.Store.Journal.SaveDeliveries(ctx, dropped...)
}

// takeUnsent makes a delivery of each new notice for each target.
func (a *alert) takeUnsent() (deliveries []notice.Delivery) {
	for _, n := range a.Unsent {
		for _, q := range a.queues {
			deliveries = append(deliveries, notice.Delivery{Notice: n, Target: q.Kind, Status: notice.Pending})
		}
	}
	a.Unsent = nil
	return deliveries
}

// step takes in what has happened, and queues the notices that are due.
func (d *dispatcher) step(ctx context.Context) error {
	snap, err := d.Snapshots.Current()
	if err != nil {
		return err
	}
	now := d.Clock.Now()
	reach := longestStop
	if now.Sub(d.began) >= catchUpFor {
		reach = lateAfter
	}
	for _, a := range d.alerts {
		a.Horizon = slices.MaxFunc([]time.Time{a.Horizon, now.Add(-reach)}, time.Time.Compare)
		a.forgetUnwatched(snap)
	}
	if err := d.readIncidents(ctx, snap, now); err != nil {
		return err
	}
	if err := d.readFeed(ctx, snap, now); err != nil {
		return err
	}
	return d.send(ctx, now)
}

// forgetUnwatched drops the incidents of services that the alert is no longer about, whose ends it would never learn.
func (a *alert) forgetUnwatched(snap *snapshot.Snapshot) {
	maps.DeleteFunc(a.Services, func(id fact.ID, _ *notice.Service) bool {
		gone := a.filter == nil && !a.covers(id, entityOf(snap, id)) || a.filter != nil && snap.Entity(id) == nil || !a.Wants(fact.ChangeIncidentOpened)
		a.Changed = a.Changed || gone
		return gone
	})
}

func (d *dispatcher) send(ctx context.Context, now time.Time) error {
	var changed []*alert
	var states []*notice.State
	routine := now.Sub(d.lastSaved) >= saveEvery
	for _, a := range d.alerts {
		a.Tick(now)
		if a.Changed || routine {
			a.Revision++
			changed, states = append(changed, a), append(states, a.State)
		}
	}
	if err := d.Store.Journal.SaveAlertStates(ctx, states); err != nil {
		return err
	}
	if routine {
		d.lastSaved = now
	}
	for _, a := range changed {
		a.Changed = false
		deliveries := a.takeUnsent()
		if err := d.Store.Journal.SaveDeliveries(ctx, deliveries...); err != nil {
			return err
		}
		if _, err := d.enqueue(ctx, a, deliveries); err != nil {
			return err
		}
	}
	return nil
}
