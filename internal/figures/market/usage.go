package market

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/store/analytics"
)

// UsagePoint is what the registries counted of some services at the end of one step.
type UsagePoint struct {
	Start         time.Time
	Services      int
	Calls, Payers *int
}

// usageSum adds up the counts that are known.
type usageSum struct{ services, calls, withCalls, payers, withPayers int }

func (s *usageSum) add(p *fact.Presence, sign int) {
	if p == nil {
		return
	}
	s.services += sign
	if p.Calls != nil {
		s.calls += sign * int(*p.Calls)
		s.withCalls += sign
	}
	if p.Payers != nil {
		s.payers += sign * int(*p.Payers)
		s.withPayers += sign
	}
}

// UsageSeries gives a series for each of so many groups. A service is in one group.
func UsageSeries(ctx context.Context, store analytics.Store, members []analytics.Member, groups int, steps analytics.Steps) ([][]UsagePoint, error) {
	ids, groupOf := make([]fact.ID, len(members)), make(map[fact.ID]uint32, len(members))
	for i, m := range members {
		ids[i], groupOf[m.Entity] = m.Entity, m.Group
	}
	count := steps.Count()
	if count == 0 {
		ids = nil
	}
	differences := make([]usageSum, groups*count) // from the step before
	var lists []fact.Presence                     // each one's word on the service at hand
	err := store.EachPresenceStep(ctx, ids, steps, func(step int, p fact.Presence) {
		if len(lists) > 0 && lists[0].Entity != p.Entity {
			lists = lists[:0]
		}
		difference := &differences[int(groupOf[p.Entity])*count+step]
		difference.add(service.StandingOf(nil, lists).Usage, -1)
		lists = append(slices.DeleteFunc(lists, func(old fact.Presence) bool { return old.Source == p.Source }), p)
		difference.add(service.StandingOf(nil, lists).Usage, 1)
	})
	series := make([][]UsagePoint, groups)
	for group := range series {
		series[group] = usagePoints(differences[group*count:][:count], steps)
	}
	return series, err
}

func usagePoints(differences []usageSum, steps analytics.Steps) []UsagePoint {
	points := make([]UsagePoint, len(differences))
	var sum usageSum
	for i, d := range differences {
		sum = usageSum{sum.services + d.services, sum.calls + d.calls, sum.withCalls + d.withCalls, sum.payers + d.payers, sum.withPayers + d.withPayers}
		points[i] = UsagePoint{Start: steps.Start(i), Services: sum.services}
		if sum.withCalls > 0 {
			points[i].Calls = new(sum.calls)
		}
		if sum.withPayers > 0 {
			points[i].Payers = new(sum.payers)
		}
	}
	return points
}
