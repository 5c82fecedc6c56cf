package schedule

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
	"assay/internal/store/facts"
)

// listed is what a service's listings say of its check.
type listed struct {
	id       fact.ID
	listings []fact.Listing // one of each source; none if they were retracted, or are dated ahead
	check    service.Check
	refusal  outbound.Refusal
	host     string // "" if it is never dialled
}

// readListed leaves out the services that no prober checks.
func (w *Worker) readListed(ctx context.Context, ids []fact.ID, now time.Time) ([]listed, error) {
	listings, err := w.env.Store.Facts.ListingsAt(ctx, ids, now)
	if err != nil {
		return nil, err
	}
	standing := service.StandingListings(listings)
	services := make([]listed, 0, len(ids))
	for _, id := range ids {
		s := listed{id: id, listings: standing[id]}
		if len(s.listings) > 0 && s.listings[0].Source == fact.SourceMonitor {
			continue // the monitors check it, or it was only ever one of them
		}
		s.check = service.CheckOf(id, s.listings)
		s.refusal = w.prober.Refuses(s.check)
		if s.refusal == "" {
			s.host = outbound.Host(s.check.URL)
		}
		if only := w.env.Config.Probes.OnlyHosts; only == nil || slices.Contains(only, s.host) {
			services = append(services, s)
		}
	}
	return services, nil
}

func (s listed) withdrawn() bool {
	i := slices.IndexFunc(s.listings, func(l fact.Listing) bool { return l.Source.Reviewed() && l.Status != fact.Unstated })
	return len(s.listings) == 0 || i >= 0 && s.listings[i].Status == fact.Deleted
}

// hostKey is a host with its shard. Each shard has the name "" for its services that are never dialled.
type hostKey struct {
	name  string
	shard shards
}

func keyOfHost(name string) hostKey { return hostKey{name, facts.ShardOfHost(name)} }

// key takes the shards whose workers read the service. One that is never dialled goes to one of them, by its id.
func (s listed) key(possible shards) hostKey {
	if s.host != "" {
		return keyOfHost(s.host)
	}
	for range hashOf(string(s.id)) % uint32(bits.OnesCount64(uint64(possible))) {
		possible &= possible - 1
	}
	return hostKey{shard: 1 << bits.TrailingZeros64(uint64(possible))}
}
