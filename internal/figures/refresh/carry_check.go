package refresh

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
)

// checkEvery is how long figures are carried over before they are computed from nothing again.
// A fault in the agenda would otherwise leave a wrong figure in place for as long as the process runs.
const checkEvery = 24 * time.Hour

// CarryOverCheck is the outcome of comparing carried-over figures with those computed from nothing for the same moment.
// Entities that got new facts during the comparison are left out.
type CarryOverCheck struct {
	Same      int
	Different []fact.ID // sorted
}

// OnCarryOverCheck has report called with the outcome of each daily check.
func (r *Refresher) OnCarryOverCheck(report func(CarryOverCheck)) *Refresher {
	r.reportCheck = report
	return r
}

// checkCarryOver replaces the step's base, which was just carried over and is never published, with one from nothing.
func (r *Refresher) checkCarryOver(ctx context.Context, next *step) error {
	carried := next.Generation
	unseen := maps.Clone(r.scored)
	for id := range r.probed {
		unseen[id] = true
	}
	same := map[fact.ID]bool{} // false for an entity that differs
	compare := func(computed []*entity.Entity) error {
		return r.compare(ctx, carried, computed, same)
	}

	next.Number++
	next.Base = next.Number
	if err := r.computeAll(ctx, next, compare); err != nil {
		return err
	}
	var gone []*entity.Entity
	for id := range unseen {
		if _, seen := same[id]; !seen {
			gone = append(gone, &entity.Entity{ID: id, Kind: id.Kind(), Absent: true})
		}
	}
	for batch := range slices.Chunk(gone, derive.ServicesPerBatch) {
		if err := compare(batch); err != nil {
			return err
		}
		for _, e := range batch {
			if same[e.ID] { // absent on both sides, so there is no entity to count
				delete(same, e.ID)
			}
		}
	}
	if err := r.dropChangedSince(ctx, next, same); err != nil {
		return fmt.Errorf("looking for facts stored during the daily check: %w", err)
	}

	var check CarryOverCheck
	for id, equal := range same {
		if equal {
			check.Same++
		} else {
			check.Different = append(check.Different, id)
		}
	}
	slices.Sort(check.Different)
	r.reportCheck(check)
	return nil
}

// compare notes in same whether each computed entity equals its stored form in the carried generation.
func (r *Refresher) compare(ctx context.Context, carried generations.Generation, computed []*entity.Entity, same map[fact.ID]bool) error {
	byID := make(map[fact.ID]*entity.Entity, len(computed))
	for _, e := range computed {
		byID[e.ID] = e
	}
	stored, err := r.deriver.Store.Generations.LoadSome(ctx, carried, slices.Collect(maps.Keys(byID)))
	if err != nil {
		return fmt.Errorf("reading the carried-over figures: %w", err)
	}
	for _, e := range stored {
		if e.Absent && byID[e.ID].Absent {
			continue // an id whose facts were all retracted is no entity to count
		}
		// As JSON, since equal times and numbers can differ in memory.
		got, err := json.Marshal(e)
		if err != nil {
			return err
		}
		want, err := json.Marshal(byID[e.ID])
		if err != nil {
			return err
		}
		same[e.ID] = bytes.Equal(got, want)
	}
	return nil
}

// dropChangedSince removes the entities that facts after the step's watermark can affect. Only one side may have read those.
func (r *Refresher) dropChangedSince(ctx context.Context, next *step, same map[fact.ID]bool) error {
	s := r.deriver.Store
	now, _, err := s.DB.Watermark(ctx)
	if err != nil {
		return err
	}
	since := clickhouse.Stored{After: next.Watermark, UpTo: now}
	newFacts, err := s.Generations.NewFactsWithin(ctx, since)
	if err != nil || len(newFacts) == 0 {
		return err
	}
	for _, added := range newFacts {
		maps.DeleteFunc(same, func(id fact.ID, _ bool) bool {
			return added.Reach == generations.ReachesAll || added.Reach == generations.ReachesScores && id.Kind().Scored()
		})
	}
	dirty, err := s.Generations.DirtyEntities(ctx, since, newFacts)
	if err != nil {
		return err
	}
	known, err := r.deriver.AliasesAt(ctx, next.At)
	if err != nil {
		return err
	}
	for _, d := range dirty {
		delete(same, d.Entity)
		delete(same, known.Resolve(d.Entity))
	}
	return nil
}
