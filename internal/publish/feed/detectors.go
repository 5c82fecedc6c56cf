package feed

import (
	"context"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
)

// A detector logs one kind of change. It may find a change again: the feed keeps each once.
type detector func(context.Context, *step) error

// detectors run in this order. A new kind of change is a file with its detector, and a line here.
// One that is simply a stored row needs only an entry in the journal's statedChanges.
var detectors = []detector{
	detectEntityChanges,
	detectStatedChanges,
	detectToolChanges,
	detectFlagChanges,
	detectOptOuts,
	detectMonitorFlips,
	detectFlips,
	restateVerdicts, // reads what detectFlips logged
}

// step is what the detectors look at: the way from the last snapshot to the current one.
type step struct {
	store      *store.Store
	market     market.Market
	last, snap *snapshot.Snapshot // last is nil after a start
	stored     clickhouse.Stored  // selects the facts that came between the two

	announced announced
	unknown   []fact.ID                 // after a start: the entities in the feed that the snapshot lacks
	probed    []generations.DirtyEntity // the services with new probes, by their earliest
	rescored  []fact.ID                 // the scored entities with new facts
}

func (s *step) run(ctx context.Context) error {
	if err := s.findDirtyEntities(ctx); err != nil {
		return err
	}
	for _, detect := range detectors {
		if err := detect(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// log adds those of the changes that the feed does not have yet.
func (s *step) log(ctx context.Context, changes []fact.Change) error {
	return s.store.Journal.AppendChanges(ctx, s.snap.Generation, changes)
}

func (s *step) findDirtyEntities(ctx context.Context) error {
	newFacts, err := s.store.Generations.NewFactsWithin(ctx, s.stored)
	newFacts = slices.DeleteFunc(newFacts, func(n generations.NewFacts) bool { return !n.OfProbes() && !n.OfScoreInputs() })
	if err != nil || len(newFacts) == 0 {
		return err
	}
	entities, err := s.store.Generations.DirtyEntities(ctx, s.stored, newFacts)
	for _, dirty := range entities {
		if dirty.Entity.Kind().Scored() {
			s.rescored = append(s.rescored, dirty.Entity)
		} else if slices.ContainsFunc(newFacts, generations.NewFacts.OfProbes) {
			s.probed = append(s.probed, dirty)
		}
	}
	slices.SortFunc(s.probed, func(a, b generations.DirtyEntity) int { return a.Earliest.Compare(b.Earliest) })
	return err
}

// detectStatedChanges logs the changes that are stored rows: of terms and documents, admissions, rebalances and corrections.
func detectStatedChanges(ctx context.Context, s *step) error {
	return s.store.Journal.StatedChanges(ctx, s.stored, func(changes []fact.Change) error { return s.log(ctx, changes) })
}
