package refresh

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
)

// probeFindings is all that a service's profile takes from its probes, but for what SetWindow adds.
// While these stay the same, a probe changes nothing but the window.
type probeFindings struct {
	beganMs   int64 // no probe is older, so the service was first seen no later
	protocols fact.Protocols
	confirmed bool // a payment challenge passed
	hourly    bool // no finding, but it tells how long the next hour takes to prepare
}

func findingsOf(w *entity.Window) probeFindings {
	findings := probeFindings{protocols: w.ChallengeProtocols, confirmed: w.ValidChallengeAt != nil, hourly: w.Interval == fact.Hourly}
	if w.BeganAt != nil {
		findings.beganMs = w.BeganAt.UnixMilli()
	}
	return findings
}

// remember notes what amending a stored entity will need.
func (r *Refresher) remember(e *entity.Entity) {
	hash := e.ID.Hash()
	if r.probed[hash].hourly {
		r.hourly--
	}
	delete(r.probed, hash)
	if e.Window != nil {
		r.probed[hash] = findingsOf(e.Window)
	}
	if r.probed[hash].hourly {
		r.hourly++
	}
}

// amend computes again the entities that are due or have new facts.
func (r *Refresher) amend(ctx context.Context, next *step, due []generations.Due, reach generations.Reach) error {
	dirty, err := r.dirtyEntities(ctx, next, func(generations.NewFacts) bool { return true })
	if err == nil && len(next.newFacts) > 0 {
		err = r.plan(ctx, next, next.newFacts, next.At)
	}
	if err != nil {
		return err
	}
	whole := map[fact.ID]bool{}
	probed := map[fact.ID]bool{}
	note := func(id fact.ID, probesOnly bool) {
		if _, known := r.probed[id.Hash()]; probesOnly && known {
			probed[id] = true
		} else {
			whole[id] = true
		}
	}
	for _, d := range due {
		note(d.Entity, d.ProbesOnly)
	}
	for _, d := range dirty {
		note(d.Entity, d.ProbesOnly)
		if r.hour != nil {
			r.hour.touched[d.Entity] = true
		}
	}
	if reach == generations.ReachesScores {
		ids, err := r.deriver.Store.Generations.RatedOrRenamed(ctx)
		if err != nil {
			return err
		}
		for _, id := range ids {
			whole[id] = true
		}
		r.aliases = nil
	}
	maps.DeleteFunc(probed, func(id fact.ID, _ bool) bool { return whole[id] })
	changed, err := r.amendWindows(ctx, next, slices.Collect(maps.Keys(probed)))
	if err != nil || len(changed)+len(whole) == 0 {
		return err
	}
	if r.aliases == nil {
		known, err := next.deriver.AliasesAt(ctx, next.At)
		if err != nil {
			return err
		}
		r.aliases = &known
	}
	return next.deriver.SomeWithAliases(ctx, slices.AppendSeq(changed, maps.Keys(whole)), next.At, *r.aliases, r.writer(ctx, next))
}

// amendWindows writes the services' windows alone. It leaves out, and returns, those whose profile has changed too.
func (r *Refresher) amendWindows(ctx context.Context, next *step, ids []fact.ID) ([]fact.ID, error) {
	batches := slices.Collect(slices.Chunk(clickhouse.InDiskOrder(ids), derive.ServicesPerBatch))
	changed := make([][]fact.ID, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(derive.BatchesAtOnce)
	for i, batch := range batches {
		group.Go(func() error {
			windows, err := next.deriver.Store.Rollup.Windows(ctx, batch, next.At)
			if err != nil {
				return err
			}
			var services []*entity.Entity
			for _, id := range batch {
				if findingsOf(windows[id]) == r.probed[id.Hash()] {
					services = append(services, &entity.Entity{ID: id, Window: windows[id]})
				} else {
					changed[i] = append(changed[i], id)
				}
			}
			return next.deriver.Store.Generations.WriteWindows(ctx, next.Generation, services)
		})
	}
	err := group.Wait()
	all := slices.Concat(changed...)
	r.written += len(ids) - len(all)
	return all, err
}
