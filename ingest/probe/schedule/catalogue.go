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
	"assay/internal/store/clickhouse"
)

const loadBatch = 10_000

// reload reads the listings of the worker's hosts, and the history of the services that are new to it.
func (w *Worker) reload(ctx context.Context) error {
	if err := w.flush(); err != nil {
		return err
	}
	now := w.env.Clock.Now()
	services, err := w.env.Store.Facts.ServicesInShards(ctx, w.share.held)
	if err != nil {
		return err
	}
	watching, replaced := w.env.Watching()
	w.alerted, w.alertsReplaced = watching.Alerted(), replaced
	known := map[fact.ID]*target{}
	for _, h := range w.hosts {
		for _, t := range h.targets {
			if h.shard&w.stale == 0 || t.inFlight {
				known[t.id] = t
			}
		}
	}
	byHost := map[hostKey][]*target{}
	for chunk := range slices.Chunk(clickhouse.InDiskOrder(slices.Collect(maps.Keys(services))), loadBatch) {
		if err := w.load(ctx, chunk, services, now, known, byHost); err != nil {
			return err
		}
	}
	if err := w.offerOtherHosts(ctx, now); err != nil {
		return err
	}
	optOuts, err := w.env.Store.Accounts.OptOutsAt(ctx, now.Add(fact.MaxLead))
	if err != nil {
		return err
	}
	hosts := make(map[hostKey]*host, len(byHost))
	for key, targets := range byHost {
		slices.SortFunc(targets, byUse)
		h := cmp.Or(w.hosts[key], &host{hostKey: key})
		h.targets, h.optedOut, hosts[key] = targets, false, h
	}
	for _, optOut := range optOuts {
		if h := hosts[keyOfHost(optOut.Host)]; h != nil {
			h.optedOut = true
		}
	}
	w.hosts, w.stale = hosts, 0
	return w.planAll(w.env.Clock.Now())
}

func (w *Worker) load(ctx context.Context, ids []fact.ID, possible map[fact.ID]shards, now time.Time, known map[fact.ID]*target, byHost map[hostKey][]*target) error {
	services, err := w.readListed(ctx, ids, now)
	if err != nil {
		return err
	}
	presences, err := w.env.Store.Facts.PresencesAt(ctx, ids, now)
	if err != nil {
		return err
	}
	own, unknown := map[fact.ID]*target{}, map[fact.ID]*target{}
	for _, s := range services {
		w.offer(s)
		key := s.key(possible[s.id])
		if key.shard&w.share.held == 0 {
			continue
		}
		t := known[s.id]
		if t == nil {
			t = &target{id: s.id}
			unknown[s.id] = t
		}
		if t.check.URL != s.check.URL {
			t.privateAt = time.Time{}
		}
		t.check, t.refusal, t.standing = s.check, s.refusal, service.StandingOf(s.listings, presences[s.id])
		t.reviewed = len(s.listings) > 0 && s.listings[0].Source == fact.SourceReviewed
		t.alerted = w.alerted[s.id]
		t.withdrawn, own[s.id] = s.withdrawn(), t
		byHost[key] = append(byHost[key], t)
	}
	if err := w.loadHistories(ctx, unknown, now.Add(fact.MaxLead)); err != nil {
		return err
	}
	return w.loadImportedSchedules(ctx, own, now.Add(fact.MaxLead))
}

func (w *Worker) offer(s listed) {
	if s.refusal == "" && !s.withdrawn() {
		w.connectivity.offer(s.host, s.check.URL)
	}
}

// offerOtherHosts gives a worker with few hosts some of the other workers', to test its network with.
func (w *Worker) offerOtherHosts(ctx context.Context, now time.Time) error {
	if w.share.held == everyShard || !w.connectivity.wantsHosts() {
		return nil
	}
	ids, err := w.env.Store.Facts.SampleOfHosts(ctx, 2*hostsKept, w.env.Config.Probes.OnlyHosts)
	if err != nil {
		return err
	}
	services, err := w.readListed(ctx, ids, now)
	for _, s := range services {
		w.offer(s)
	}
	return err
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
	if h.shard&w.share.held&^w.stale == 0 {
		return nil
	}
	for _, change := range h.plan(now) {
		if err := w.recorder.Schedules.Add(change); err != nil {
			return err
		}
	}
	return nil
}
