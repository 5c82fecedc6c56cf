package resolver

import (
	"context"
	"slices"
	"time"

	"assay/graph/internal/model"
	"assay/internal/entity"
	"assay/internal/fact"
	"assay/internal/snapshot"
	"assay/internal/store"
)

func (r serviceResolver) Outages(ctx context.Context, s *model.Service, first *int) ([]model.Outage, error) {
	snap := s.Of.Snapshot
	return serviceHistory(ctx, s, snap.At, first, func(ctx context.Context, ids []fact.ID, t time.Time, size int) (map[fact.ID][]model.Outage, error) {
		since := t.Add(-entity.WindowLength)
		outages, err := r.Store.Outages(ctx, ids, since, t, size)
		if err != nil {
			return nil, err
		}
		verdicts, err := r.providerVerdicts(ctx, snap, outages, since)
		shown := map[fact.ID][]model.Outage{}
		for id, ofService := range outages {
			shown[id] = convertAll(ofService, func(o store.Outage) model.Outage {
				return model.Outage{
					Start: o.Start, End: o.End, FailedChecks: int(o.Failed), Reason: model.Explained(o.Reason),
					ProviderWide: providerWide(o, verdicts[snap.Stored(id).Provider]),
				}
			})
		}
		return shown, err
	})
}

type verdict struct {
	id     fact.ID
	at     time.Time
	passed bool
}

// providerVerdicts gives, oldest first, the checks of all services of the providers that had the outages.
func (r serviceResolver) providerVerdicts(ctx context.Context, snap *snapshot.Snapshot, outages map[fact.ID][]store.Outage, since time.Time) (map[string][]verdict, error) {
	type key struct{}
	services := snapshot.Memo(snap, key{}, func() map[string][]fact.ID {
		byProvider := map[string][]fact.ID{}
		for e := range snap.All() {
			if e.Window != nil && e.Provider != "" {
				byProvider[e.Provider] = append(byProvider[e.Provider], e.ID)
			}
		}
		return byProvider
	})
	providerOf := map[fact.ID]string{}
	var ids []fact.ID
	for id := range outages {
		if provider := snap.Stored(id).Provider; providerOf[id] == "" {
			for _, member := range services[provider] {
				providerOf[member], ids = provider, append(ids, member)
			}
		}
	}
	verdicts := map[string][]verdict{}
	err := r.Store.EachVerdict(ctx, ids, since, snap.At, func(id fact.ID, at time.Time, passed bool) {
		verdicts[providerOf[id]] = append(verdicts[providerOf[id]], verdict{id, at, passed})
	})
	for _, ofProvider := range verdicts {
		slices.SortFunc(ofProvider, func(a, b verdict) int { return a.at.Compare(b.at) })
	}
	return verdicts, err
}

// providerWide is true if another of the provider's services failed during the outage, and none passed before
// its last failure. A pass after that may only mean that the outage was over.
func providerWide(o store.Outage, verdicts []verdict) *bool {
	from, _ := slices.BinarySearchFunc(verdicts, o.Start, func(v verdict, start time.Time) int { return v.at.Compare(start) })
	var failed, passed bool
	for _, v := range verdicts[from:] {
		if o.End != nil && !v.at.Before(*o.End) {
			break
		}
		if !v.passed && passed {
			return new(false)
		}
		passed, failed = passed || v.passed, failed || (!v.passed && v.id != o.Entity)
	}
	if !failed && !passed {
		return nil
	}
	return &failed
}
