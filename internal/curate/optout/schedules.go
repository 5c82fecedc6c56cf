package optout

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

// Health, the feed and the SQL views learn of an opt-out from each service's schedule.
// It is written here as well as by the scheduler, so that they do where nothing is being checked.

const (
	servicesPerQuery = 2000
	// schedulesBack is how many of a service's schedules are searched for the one before its opt-out.
	schedulesBack = 20
)

func servicesOn(entities row.Set, host string) (services []*entity.Entity) {
	name, _, _ := strings.Cut(host, ":")
	for r := range entities.Select(row.Filter{}.Services()) {
		if endpoint := r.Text(row.Endpoint); mayBeOn(endpoint, name) && outbound.Host(endpoint) == host {
			services = append(services, r.Entity())
		}
	}
	return services
}

// mayBeOn spares most endpoints the parsing, which anyone can cause. Only an IPv6 address or an international name has other spellings.
func mayBeOn(endpoint, name string) bool {
	return strings.Contains(strings.ToLower(endpoint), name) || strings.ContainsFunc(endpoint, func(r rune) bool { return r == '[' || r >= utf8.RuneSelf })
}

// stopSchedules dates each stop from the opt-out, unless the service or its last schedule is newer.
func (s Service) stopSchedules(ctx context.Context, services []*entity.Entity, since time.Time) error {
	return s.amendSchedules(ctx, services, func(e *entity.Entity, history []fact.Schedule) (fact.Schedule, bool) {
		stop := fact.Schedule{At: later(since, e.FirstSeenAt), Interval: fact.Never, Rule: fact.RuleOptedOut}
		if len(history) == 0 {
			return stop, true
		}
		return stop, history[0].Rule != fact.RuleOptedOut && (!neverDialled(history[0]) || e.Window.Health == entity.Passing)
	})
}

// neverDialled tells a schedule that the scheduler would put back over an opt-out's.
func neverDialled(s fact.Schedule) bool {
	_, unjudged := fact.NoVerdictReason(s.Rule)
	return s.Interval == fact.Never && s.Rule != "" && s.Rule != service.RuleUnscheduled && !unjudged
}

// resumeSchedules gives each service the schedule that it had. One that had none gets one without checks, until a scheduler replaces it.
func (s Service) resumeSchedules(ctx context.Context, services []*entity.Entity) error {
	now := fact.Moment(s.Clock.Now())
	return s.amendSchedules(ctx, services, func(_ *entity.Entity, history []fact.Schedule) (fact.Schedule, bool) {
		next := fact.Schedule{At: now, Interval: fact.Never, Rule: service.RuleUnscheduled}
		if i := slices.IndexFunc(history, func(s fact.Schedule) bool { return s.Rule != fact.RuleOptedOut }); i >= 0 {
			next.Interval, next.Rule = history[i].Interval, history[i].Rule
		}
		return next, len(history) > 0 && history[0].Rule == fact.RuleOptedOut
	})
}

// amendSchedules stores what next gives for each service, whose history it gets newest first.
func (s Service) amendSchedules(ctx context.Context, services []*entity.Entity, next func(*entity.Entity, []fact.Schedule) (fact.Schedule, bool)) error {
	for batch := range slices.Chunk(services, servicesPerQuery) {
		ids := make([]fact.ID, len(batch))
		for i, e := range batch {
			ids[i] = e.ID
		}
		histories, err := s.Facts.ScheduleHistory(ctx, ids, s.Clock.Now().Add(fact.MaxLead), schedulesBack)
		if err != nil {
			return err
		}
		var changes []fact.Schedule
		for _, e := range batch {
			history := histories[e.ID]
			change, needed := next(e, history)
			if !needed {
				continue
			}
			change.Entity = e.ID
			if len(history) > 0 {
				change.At = later(change.At, history[0].At.Add(time.Millisecond)) // the time is the key
			}
			changes = append(changes, change)
		}
		if err := s.Facts.AddSchedules(ctx, changes); err != nil {
			return err
		}
	}
	return nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// AlignSchedules catches up with services that were listed on an opted-out host or left one, and with any write that failed.
func (s Service) AlignSchedules(ctx context.Context) error {
	entities, err := s.Figures.CurrentEntities()
	if err != nil {
		return err
	}
	optOuts, err := s.OptOuts.OptOutsAt(ctx, s.Clock.Now().Add(fact.MaxLead))
	if err != nil {
		return err
	}
	toStop := make(map[string][]*entity.Entity, len(optOuts))
	for _, o := range optOuts {
		toStop[o.Host] = nil
	}
	var toResume []*entity.Entity
	for r := range entities.Select(row.Filter{}.Services()) {
		stopped := r.Text(row.Rule) == fact.RuleOptedOut
		if !stopped && len(optOuts) == 0 {
			continue
		}
		host := outbound.Host(r.Text(row.Endpoint))
		switch _, optedOut := toStop[host]; {
		case optedOut && !stopped:
			toStop[host] = append(toStop[host], r.Entity())
		case !optedOut && stopped:
			toResume = append(toResume, r.Entity())
		}
	}
	for _, o := range optOuts {
		if err := s.stopSchedules(ctx, toStop[o.Host], o.At); err != nil {
			return err
		}
	}
	return s.resumeSchedules(ctx, toResume)
}
