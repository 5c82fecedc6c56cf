package schedule

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"assay/ingest/probe/findings"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

const loadBatch = 10_000

// reload reads the listings of the worker's hosts, and the history of the services that are new to it.
func (w *Worker) reload(ctx context.Context) error {
	if err := w.flush(); err != nil {
		return err
	}
	now := w.env.Clock.Now()
	ids, err := w.env.Store.Facts.ListedServices(ctx)
	if err != nil {
		return err
	}
	watching, replaced := w.env.Watching()
	w.alerted, w.alertsReplaced = watching.Alerted(), replaced
	known := map[fact.ID]*target{}
	for _, h := range w.hosts {
		for _, t := range h.targets {
			if shardOf(h.name)&w.stale == 0 || t.inFlight {
				known[t.id] = t
			}
		}
	}
	byHost := map[string][]*target{}
	for chunk := range slices.Chunk(ids, loadBatch) {
		if err := w.load(ctx, chunk, now, known, byHost); err != nil {
			return err
		}
	}
	optOuts, err := w.env.Store.Accounts.OptOutsAt(ctx, now.Add(fact.MaxLead))
	if err != nil {
		return err
	}
	hosts := make(map[string]*host, len(byHost))
	for name, targets := range byHost {
		slices.SortFunc(targets, byUse)
		h := cmp.Or(w.hosts[name], &host{name: name})
		h.targets, h.optedOut, hosts[name] = targets, false, h
	}
	for _, optOut := range optOuts {
		if h := hosts[optOut.Host]; h != nil {
			h.optedOut = true
		}
	}
	w.hosts, w.stale = hosts, 0
	return w.planAll(w.env.Clock.Now())
}

func (w *Worker) load(ctx context.Context, ids []fact.ID, now time.Time, known map[fact.ID]*target, byHost map[string][]*target) error {
	listings, err := w.env.Store.Facts.ListingsAt(ctx, ids, now)
	if err != nil {
		return err
	}
	presences, err := w.env.Store.Facts.PresencesAt(ctx, ids, now)
	if err != nil {
		return err
	}
	own, unknown, byService := map[fact.ID]*target{}, map[fact.ID]*target{}, service.StandingListings(listings)
	for _, id := range ids {
		standing := byService[id] // none if its listings were retracted, or are dated ahead
		if len(standing) > 0 && standing[0].Source == fact.SourceMonitor {
			continue // the monitors check it, or it was only ever one of them
		}
		check := service.CheckOf(id, standing)
		refusal, hostName := w.prober.Refuses(check), ""
		if refusal == "" {
			hostName = outbound.Host(check.URL)
		}
		if only := w.env.Config.Probes.OnlyHosts; only != nil && !slices.Contains(only, hostName) {
			continue
		}
		withdrawn := len(standing) == 0 || deletedByOperator(standing)
		if refusal == "" && !withdrawn {
			w.connectivity.offer(hostName, check.URL)
		}
		if shardOf(hostName)&w.share.held == 0 {
			continue
		}
		t := known[id]
		if t == nil {
			t = &target{id: id}
			unknown[id] = t
		}
		if t.check.URL != check.URL {
			t.privateAt = time.Time{}
		}
		t.check, t.refusal, t.standing = check, refusal, service.StandingOf(standing, presences[id])
		t.reviewed = len(standing) > 0 && standing[0].Source == fact.SourceReviewed
		t.alerted = w.alerted[id]
		t.withdrawn, own[id] = withdrawn, t
		byHost[hostName] = append(byHost[hostName], t)
	}
	if err := w.loadHistories(ctx, unknown, now.Add(fact.MaxLead)); err != nil {
		return err
	}
	return w.loadImportedSchedules(ctx, own, now.Add(fact.MaxLead))
}

func deletedByOperator(listings []fact.Listing) bool {
	i := slices.IndexFunc(listings, func(l fact.Listing) bool { return l.Source.Reviewed() && l.Status != fact.Unstated })
	return i >= 0 && listings[i].Status == fact.Deleted
}

func (w *Worker) loadHistories(ctx context.Context, targets map[fact.ID]*target, until time.Time) error {
	if len(targets) == 0 {
		return nil
	}
	ids := slices.Collect(maps.Keys(targets))
	probes, err := w.env.Store.Facts.ProbeRecords(ctx, ids, until)
	if err != nil {
		return err
	}
	schedules, err := w.env.Store.Facts.ScheduleHistory(ctx, ids, until, 1)
	if err != nil {
		return err
	}
	known, err := findings.Load(ctx, w.env, ids, until)
	if err != nil {
		return err
	}
	for id, t := range targets {
		t.known = known[id]
		t.probes, t.triedAt = probes[id], probes[id].LastAt
		if len(schedules[id]) > 0 {
			t.schedule = schedules[id][0]
		}
		if reason, found := fact.NoVerdictReason(t.schedule.Rule); found {
			t.noVerdict, t.triedAt = reason, t.schedule.At
		}
		if t.schedule.Rule == string(outbound.NotPublic) && t.refusal == "" {
			t.privateAt = t.schedule.At
		}
	}
	return nil
}

// loadImportedSchedules finds the schedules that no rule of ours chose. One stays in force until a newer one names such a rule.
func (w *Worker) loadImportedSchedules(ctx context.Context, targets map[fact.ID]*target, until time.Time) error {
	chosen, err := w.env.Store.Facts.ChosenSchedules(ctx, slices.Collect(maps.Keys(targets)), until, service.OverridingRules)
	if err != nil {
		return err
	}
	for _, t := range targets {
		t.imported = fact.Schedule{}
	}
	for _, s := range chosen {
		t := targets[s.Entity]
		if !slices.Contains(service.ChoosingRules, s.Rule) {
			t.imported = s
		}
		if s.At.After(t.schedule.At) {
			t.schedule = s
		}
	}
	return nil
}

func (w *Worker) planAll(now time.Time) error {
	w.plannedAt = now
	for _, h := range w.hosts {
		if err := w.plan(h, now); err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) plan(h *host, now time.Time) error {
	if shardOf(h.name)&w.share.held&^w.stale == 0 {
		return nil
	}
	for _, change := range h.plan(now) {
		if err := w.recorder.Schedules.Add(change); err != nil {
			return err
		}
	}
	return nil
}
