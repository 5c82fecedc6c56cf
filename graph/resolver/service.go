package resolver

import (
	"cmp"
	"context"
	"slices"
	"time"

	"assay/graph/generated"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

type serviceResolver struct{ *Resolver }

func (r *Resolver) Service() generated.ServiceResolver { return serviceResolver{r} }

// serviceHistory loads the newest rows up to t for a service and its siblings together.
func serviceHistory[Row any](ctx context.Context, s *model.Service, t time.Time, first *int,
	load func(context.Context, []fact.ID, time.Time, int) (map[fact.ID][]Row, error),
) ([]Row, error) {
	size, err := pageSize(first, maxPage)
	if err != nil || size == 0 {
		return nil, err
	}
	type key struct { // one type for each Row
		until int64
		size  int
	}
	rows, err := model.Batched(s.Of, key{t.UnixMilli(), size}, func(entities []*entity.Entity) (map[fact.ID][]Row, error) {
		return load(ctx, idsOf(entities), t, size)
	})
	return rows[s.Of.Entity.ID], err
}

func (r serviceResolver) ScheduleHistory(ctx context.Context, s *model.Service, first *int) ([]model.ScheduleChange, error) {
	changes, err := serviceHistory(ctx, s, s.Of.Snapshot.At, first, r.Store.Facts.ScheduleHistory)
	return convertAll(changes, func(c fact.Schedule) model.ScheduleChange {
		return model.ScheduleChange{At: c.At, Schedule: model.ScheduleOf(c.Interval, c.Rule)}
	}), err
}

func (r serviceResolver) Probes(ctx context.Context, s *model.Service, first *int, before *time.Time) ([]model.Probe, error) {
	until := s.Of.Snapshot.At
	if before != nil && !before.After(until) {
		until = fact.Moment(before.Add(-time.Nanosecond))
	}
	if err := checkMoment("before", until); err != nil {
		return nil, err
	}
	probes, err := serviceHistory(ctx, s, until, first, r.Store.Facts.ProbeHistory)
	return convertAll(probes, probeOf), err
}

func probeOf(p fact.Probe) model.Probe {
	return model.Probe{
		At: p.At, Passed: p.Passed, Reason: model.Explained(p.Reason), Status: asInt(p.Status), LatencyMs: asInt(p.LatencyMs),
		Method: model.OrNull(p.Method), Verb: model.OrNull(p.Verb), Location: model.OrNull(p.Location), Protocols: model.ProtocolsOf(p.Protocols),
	}
}

func (r serviceResolver) TermsHistory(ctx context.Context, s *model.Service, first *int) ([]model.Terms, error) {
	history, err := serviceHistory(ctx, s, s.Of.Snapshot.At, first, r.Store.Facts.TermsHistory)
	return convertAll(history, func(t fact.Terms) model.Terms {
		terms := model.Terms{At: t.At, Offers: offersOf(t.Offers), Changes: t.Changes, MethodVersion: payment.DiffMethod}
		if t.Version != 0 {
			terms.Version = new(int(t.Version))
		}
		if costs := r.networks().Costs(t.Offers); len(costs) > 0 {
			terms.Price = entity.PriceOf(costs[0], entity.PriceFromProbe, t.At)
		}
		return terms
	}), err
}

func (r serviceResolver) NotChecked(ctx context.Context, s *model.Service) (*model.Explanation, error) {
	type key struct{}
	optOuts, err := model.Batched(s.Of, key{}, func([]*entity.Entity) ([]fact.OptOut, error) {
		return r.Store.Accounts.OptOutsAt(ctx, r.momentOf(s.Of.Snapshot))
	})
	endpoint, window := s.ServiceTraits.Endpoint, s.Of.Window
	switch {
	case findOptOut(optOuts, endpoint) != nil:
		return model.Explained(string(outbound.OptedOut)), err
	case window.Interval == fact.Never:
		code, _ := fact.NoVerdictReason(window.Rule)
		return cmp.Or(model.Explained(code), &model.Explanation{Code: string(fact.Never), Text: "its schedule says so"}), err
	case window.BeganAt == nil:
		return model.Explained(string(outbound.Policy{}.Refuses(endpoint))), err
	}
	return nil, err
}

func (r serviceResolver) Listings(ctx context.Context, s *model.Service) ([]model.RegistryListing, error) {
	type key struct{}
	byEntity, err := model.Batched(s.Of, key{}, func(entities []*entity.Entity) (map[fact.ID][]model.RegistryListing, error) {
		return r.registryListings(ctx, idsOf(entities), s.Of.Snapshot.At)
	})
	return byEntity[s.Of.Entity.ID], err
}

func (r serviceResolver) registryListings(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID][]model.RegistryListing, error) {
	records, err := r.Store.Facts.ListingsAt(ctx, ids, t)
	if err != nil {
		return nil, err
	}
	presences, err := r.Store.Facts.PresencesAt(ctx, ids, t)
	byEntity := map[fact.ID][]model.RegistryListing{}
	for id, listings := range service.StandingListings(records) {
		for _, l := range listings {
			gone := slices.ContainsFunc(presences[id], func(p fact.Presence) bool { return p.Source == l.Source && p.LastSeenAt != nil })
			shown := model.RegistryListing{Source: string(l.Source), UpdatedAt: l.At, Present: !gone && l.Status != fact.Deleted}
			switch {
			case l.Details.Server != nil:
				shown.Version, shown.Repository = model.OrNull(l.Version), model.OrNull(l.Details.Server.Repository)
			case l.Details.Paid != nil:
				shown.Verb, shown.Offers = model.OrNull(l.Details.Paid.Verb), offersOf(l.Details.Paid.Offers)
			default:
				continue
			}
			byEntity[id] = append(byEntity[id], shown)
		}
	}
	return byEntity, err
}
