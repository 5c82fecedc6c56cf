package rebalance

import (
	"context"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// Indexes gives every index at the snapshot's moment.
func (l Log) Indexes(ctx context.Context, s *snapshot.Snapshot) ([]market.Index, error) {
	week, err := l.rebalancesInForce(ctx, s.At)
	if err != nil {
		return nil, err
	}
	return market.Indexes(s, week), nil
}

// History gives an index's value at each of the last days' midnights, and then at the snapshot's moment.
func (l Log) History(ctx context.Context, s *snapshot.Snapshot, x market.Index, days int) ([]market.IndexPoint, error) {
	return l.Market.History(ctx, s, days, func(weeks int) ([]fact.Rebalance, error) { return l.Recent(ctx, x, weeks) })
}

// Recent gives an index's last rebalances, newest first. Of the Mondays still to come it has only the
// index's own, since each would have to be computed for every request.
func (l Log) Recent(ctx context.Context, x market.Index, weeks int) ([]fact.Rebalance, error) {
	logged, err := l.logged(ctx, firstMonday(x.RebalancedAt, weeks), x.RebalancedAt.Add(-scoring.RebalanceEvery))
	log := ofIndex(logged, x.ID)
	if x.Chosen != nil {
		log = append(log, *x.Chosen)
	}
	slices.Reverse(log)
	return log, err
}

// Revisions is Recent with the earlier revisions of each rebalance after its newest.
func (l Log) Revisions(ctx context.Context, x market.Index, weeks int) ([]fact.Rebalance, error) {
	log, err := l.Recent(ctx, x, weeks)
	if err != nil {
		return nil, err
	}
	stored, err := l.journal().RebalanceRevisions(ctx, firstMonday(x.RebalancedAt, weeks), x.RebalancedAt)
	stored = ofIndex(stored, x.ID)
	var all []fact.Rebalance
	for _, newest := range log {
		all = append(all, newest)
		for _, r := range slices.Backward(stored) {
			if r.At.Equal(newest.At) && r.Revision < newest.Revision {
				all = append(all, r)
			}
		}
	}
	return all, err
}

func ofIndex(rebalances []fact.Rebalance, index string) []fact.Rebalance {
	return slices.DeleteFunc(slices.Clone(rebalances), func(r fact.Rebalance) bool { return r.Index != index })
}
