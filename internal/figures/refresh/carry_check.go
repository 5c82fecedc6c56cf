package refresh

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/derive"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
)

// checkEvery is how long figures are carried over before they are compared with a computation from the facts alone.
// A fault in the agenda would otherwise leave a wrong figure in place for as long as the process runs.
const checkEvery = 24 * time.Hour

// CarryOverCheck is the outcome of comparing carried-over figures with those computed from nothing for the same moment.
// Entities that got new facts during the comparison are not counted as different.
type CarryOverCheck struct {
	Same      int
	Different []fact.ID // sorted

	doubtful []fact.ID // those too, and any other whose new facts may not have mended it
}

// OnCarryOverCheck has report called with the outcome of each check.
func (r *Refresher) OnCarryOverCheck(report func(CarryOverCheck)) *Refresher {
	r.reportCheck = report
	return r
}

// startCheck begins the comparison, if a day has passed or a rebuild is wanted.
func (r *Refresher) startCheck(ctx context.Context) {
	if r.check != nil || r.base != nil || r.rebuild != rebuildWanted && r.last.At.Sub(r.checkedAt) < checkEvery {
		return
	}
	if r.rebuild == rebuildWanted {
		r.rebuild = rebuildChecking
	}
	c := comparison{deriver: r.deriver, carried: r.last}
	r.checkedAt = r.last.At
	r.check = start(clickhouse.InBackground(ctx), r, c.run)
}

// finishCheck gives the entities to compute again, if the comparison is done.
func (r *Refresher) finishCheck(next *step) (due []generations.Due, err error) {
	if !r.check.finished() {
		return nil, nil
	}
	check, err := r.check.result, r.check.err
	r.check = nil
	if err != nil {
		return nil, fmt.Errorf("comparing the figures with the facts: %w", err)
	}
	r.reportCheck(check)
	if r.rebuild == rebuildChecking {
		r.forgetThePast(next)
	}
	for _, id := range check.doubtful {
		due = append(due, generations.Due{Entity: id})
	}
	return due, nil
}

// comparison holds one generation against the facts.
type comparison struct {
	deriver derive.Deriver
	carried generations.Generation

	seen      []uint64         // hashes
	different map[fact.ID]bool // true where only the window differs
}

func holdsNothing(uint64) *row.Row { return nil }

func (c comparison) run(ctx context.Context) (check CarryOverCheck, err error) {
	c.different = map[fact.ID]bool{}
	if err := writeCatalogue(ctx, c.deriver); err != nil {
		return check, err
	}
	if err := c.deriver.All(ctx, c.carried.At, func(computed []*entity.Entity) error { return c.compare(ctx, computed) }); err != nil {
		return check, err
	}
	check.Same = len(c.seen) - len(c.different)
	if err := c.findLeftOver(ctx); err != nil {
		return check, err
	}
	changed, err := c.changedSince(ctx)
	for id, onlyWindow := range c.different {
		if !changed(id) {
			check.Different = append(check.Different, id)
		}
		if !changed(id) || !onlyWindow {
			check.doubtful = append(check.doubtful, id)
		}
	}
	slices.Sort(check.Different)
	return check, err
}

func (c *comparison) compare(ctx context.Context, computed []*entity.Entity) error {
	first := len(c.seen)
	for _, e := range computed {
		c.seen = append(c.seen, e.ID.Hash())
	}
	rows, err := c.deriver.Store.Generations.LoadSome(ctx, c.carried, c.seen[first:], holdsNothing)
	stored := make(map[uint64]*row.Row, len(rows))
	for _, r := range rows {
		stored[r.Hash] = r
	}
	for _, e := range computed {
		want := row.Of(e)
		if got := stored[want.Hash]; got == nil || *got != *want {
			c.different[e.ID] = got != nil && got.SameProfile(want)
		}
	}
	return err
}

// findLeftOver finds the entities that are stored and have no facts.
func (c *comparison) findLeftOver(ctx context.Context) error {
	s := c.deriver.Store.Generations
	stored, err := s.WrittenSince(ctx, c.carried, 0)
	if err != nil {
		return err
	}
	slices.Sort(c.seen)
	rows, err := s.LoadSome(ctx, c.carried, slices.DeleteFunc(stored, func(hash uint64) bool {
		_, seen := slices.BinarySearch(c.seen, hash)
		return seen
	}), holdsNothing)
	for _, r := range rows {
		if !r.IsAbsent() {
			c.different[r.ID] = false
		}
	}
	return err
}

// changedSince tells the entities that facts after the generation's watermark can affect. Only one side may have read those.
func (c *comparison) changedSince(ctx context.Context) (changed func(fact.ID) bool, err error) {
	s, reach, ids := c.deriver.Store, generations.ReachesOwn, map[fact.ID]bool{}
	changed = func(id fact.ID) bool {
		return ids[id] || reach == generations.ReachesAll || reach == generations.ReachesScores && id.Kind().Scored()
	}
	now, _, err := s.DB.Watermark(ctx)
	if err != nil {
		return changed, err
	}
	since := clickhouse.Stored{After: c.carried.Watermark, UpTo: now}
	newFacts, err := s.Generations.NewFactsWithin(ctx, since)
	if err != nil || len(newFacts) == 0 {
		return changed, err
	}
	for _, added := range newFacts {
		reach = max(reach, added.Reach)
	}
	known, err := c.deriver.AliasesAt(ctx, c.carried.At)
	if err != nil {
		return changed, err
	}
	dirty, err := s.Generations.DirtyEntities(ctx, since, newFacts)
	for _, d := range dirty {
		ids[d.Entity], ids[known.Resolve(d.Entity)] = true, true
	}
	return changed, err
}
