// Package refresh keeps the derived tables and the score history current, by publishing generations.
package refresh

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/platform/lease"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
	"assay/scoring"
)

const (
	// Heartbeat is the longest that a running refresher goes without publishing.
	Heartbeat = 30 * time.Second
	// A new base is begun once the rows that amend it outnumber its own by this much.
	amendmentFactor, amendmentSlack = 3, 10_000
	// longestGap is how old a generation may be and still be amended. The agenda grows with the gap.
	longestGap = 3 * time.Hour
)

// Refresher writes the generations. Only one may run on a database at a time.
//
// It begins by computing a base from nothing. From then on it computes only the entities that
// new facts touch or that its agenda has due, and every window at each clock hour, when the slots end.
type Refresher struct {
	deriver derive.Deriver
	clock   clockwork.Clock
	history *historyMark
	reader  Reader

	reportCheck func(CarryOverCheck)

	mostUndropped int
	undropped     int // bases begun since the old ones were last dropped

	last     generations.Generation // zero until a base is written, and after a failure to write
	agenda   []generations.Due      // what falls due after last, up to planned
	planned  time.Time
	originAt time.Time                 // the moment of the last base from nothing
	aliases  *derive.Aliases           // those in force, or nil until they are needed
	scored   map[fact.ID]bool          // the scored ids in the current base and its amendments
	probed   map[fact.ID]probeFindings // what each service's stored profile took from its probes
	written  int                       // rows that amend the current base
	limit    int                       // on written
}

// NewRefresher makes a Refresher that has written nothing yet.
func NewRefresher(deriver derive.Deriver, clock clockwork.Clock) *Refresher {
	return &Refresher{deriver: deriver, clock: clock, history: &historyMark{}, reportCheck: func(CarryOverCheck) {}, mostUndropped: mostUndropped}
}

// Refresh publishes a generation for the present, unless the last is recent and still right.
func (r *Refresher) Refresh(ctx context.Context) error {
	next, err := r.begin(ctx)
	if err == nil {
		err = r.rollUp(ctx, &next)
	}
	if err != nil {
		return err // nothing was taken from the agenda, so the next refresh can go on
	}
	if err := r.writeAndPublish(ctx, &next); err != nil {
		// Starting from nothing leaves behind any rows that were not published, and any step that would fail again.
		r.last = generations.Generation{}
		return err
	}
	if r.undropped > 0 { // a failure here leaves the generation as good as it was
		return r.dropOldBases(ctx, r.last.Base)
	}
	return nil
}

// Reader follows the generations in the refresher's own process.
type Reader interface {
	// Wake tells it that a generation has been published.
	Wake()
}

// ReadBy gives the refresher a Reader, unless that is nil.
func (r *Refresher) ReadBy(reader Reader) *Refresher {
	r.reader = reader
	return r
}

// step is one refresh under way.
type step struct {
	generations.Generation
	deriver  derive.Deriver // whose store is for this step alone
	stored   clickhouse.Stored
	newFacts []generations.NewFacts
}

func (r *Refresher) rollUp(ctx context.Context, next *step) error {
	if err := r.deriver.Store.Rollup.RollUpProbes(ctx, next.stored, next.newFacts); err != nil {
		return fmt.Errorf("rolling up probes: %w", err)
	}
	return nil
}

func (r *Refresher) writeAndPublish(ctx context.Context, next *step) error {
	if written, err := r.write(ctx, next); err != nil || !written {
		return err
	}
	next.HistoryUntil = r.history.until()
	return r.publish(ctx, next.Generation)
}

func (r *Refresher) publish(ctx context.Context, g generations.Generation) error {
	if err := lease.Confirm(ctx); err != nil {
		return err
	}
	if err := r.deriver.Store.Generations.Publish(ctx, g); err != nil {
		return fmt.Errorf("publishing: %w", err)
	}
	if r.reader != nil {
		r.reader.Wake()
	}
	r.last = g
	return nil
}

// write stores the generation's rows. It is false if there is nothing to publish.
func (r *Refresher) write(ctx context.Context, next *step) (bool, error) {
	if !leadsTo(r.last, next.At) {
		return true, r.writeOrigin(ctx, next)
	}
	if r.planned.Before(endOfHour(next.At)) {
		if err := r.plan(ctx, next, nil, r.planned); err != nil {
			return false, err
		}
		r.planned = endOfHour(next.At)
	}
	due, reach := r.takeDue(next)
	if reach == generations.ReachesAll {
		return true, r.writeOrigin(ctx, next)
	}
	if newHour := !next.At.Before(endOfHour(r.last.At)); newHour || r.written > r.limit {
		err := r.carryOver(ctx, next, due, reach)
		if err == nil && next.At.Sub(r.originAt) >= checkEvery {
			err = r.checkCarryOver(ctx, next)
		}
		return true, err
	}
	if len(next.newFacts)+len(due) > 0 {
		return true, r.amend(ctx, next, due, reach)
	}
	return next.At.Sub(r.last.At) >= Heartbeat || !r.history.until().Equal(r.last.HistoryUntil), nil
}

func (r *Refresher) begin(ctx context.Context) (step, error) {
	s, previous := r.deriver.Store, r.last
	if previous.Number == 0 {
		var err error
		if previous, err = s.Generations.LatestGeneration(ctx); err != nil {
			return step{}, err
		}
		r.history.reset(previous.HistoryUntil)
		if previous.ScoreMethod != scoring.MethodVersion {
			r.history.reset(fact.Earliest)
		}
	}
	now, mark, err := s.DB.Watermark(ctx)
	if err != nil {
		return step{}, err
	}
	mark = fact.Moment(mark)
	if mark.Before(previous.Watermark) {
		mark = previous.Watermark
	}
	next := step{stored: clickhouse.Stored{After: previous.Watermark, UpTo: mark}, Generation: generations.Generation{
		Number: max(previous.Number+1, uint64(now.UnixMicro())), Base: previous.Base, Origin: previous.Origin,
		At: fact.Moment(r.clock.Now()), Watermark: mark, ScoreMethod: scoring.MethodVersion,
	}}
	next.deriver = r.deriver
	next.deriver.Store = s.ForComputation(ctx)
	if next.newFacts, err = next.deriver.Store.Generations.NewFactsWithin(ctx, next.stored); err != nil {
		return step{}, fmt.Errorf("looking for new facts: %w", err)
	}
	for _, added := range next.newFacts {
		if next.EarliestNewFact == nil || added.Earliest.Before(*next.EarliestNewFact) {
			next.EarliestNewFact = &added.Earliest
		}
		if added.OfBenchmarkDefinitions() {
			r.history.rewind(added.Earliest)
		}
	}
	return next, nil
}

// takeDue takes from the agenda what has come due, and tells how far that and the new facts reach.
func (r *Refresher) takeDue(next *step) (due []generations.Due, reach generations.Reach) {
	nowMs := next.At.UnixMilli()
	r.agenda = slices.DeleteFunc(r.agenda, func(d generations.Due) bool {
		if d.AtMs <= nowMs {
			due, reach = append(due, d), max(reach, d.Reach)
		}
		return d.AtMs <= nowMs
	})
	for _, added := range next.newFacts {
		reach = max(reach, added.Reach)
	}
	return due, reach
}

func leadsTo(last generations.Generation, now time.Time) bool {
	return last.Number != 0 && !now.Before(last.At) && now.Sub(last.At) <= longestGap
}

func endOfHour(t time.Time) time.Time { return fact.Hourly.AddSlots(t, 1) }

// plan adds to the agenda what the new facts, or with nil all facts, make due after from, up to the end of the step's hour.
func (r *Refresher) plan(ctx context.Context, next *step, newFacts []generations.NewFacts, from time.Time) error {
	upcoming, err := next.deriver.Store.Generations.Agenda(ctx, next.stored, newFacts, from, endOfHour(next.At))
	if err != nil {
		return fmt.Errorf("planning the hour: %w", err)
	}
	r.agenda = append(r.agenda, upcoming...)
	return nil
}

// writeOrigin starts a base by computing every entity.
func (r *Refresher) writeOrigin(ctx context.Context, next *step) error {
	if err := r.beginBase(ctx, next); err != nil {
		return err
	}
	if _, err := r.dirtyEntities(ctx, next, generations.NewFacts.OfScoreInputs); err != nil {
		return err
	}
	catalogue, err := next.deriver.Store.Facts.Benchmarks(ctx)
	if err == nil {
		err = r.deriver.Store.Generations.WriteCatalogue(ctx, catalogue)
	}
	if err != nil {
		return fmt.Errorf("storing the benchmarks' definitions: %w", err)
	}
	return r.computeAll(ctx, next, func([]*entity.Entity) error { return nil })
}

// computeAll fills the step's base from the facts alone, and shows each batch to inspect.
func (r *Refresher) computeAll(ctx context.Context, next *step, inspect func([]*entity.Entity) error) error {
	next.Origin, r.originAt = next.Number, next.At
	r.agenda = nil
	r.planned = next.At
	r.aliases = nil
	r.scored = map[fact.ID]bool{}
	r.probed = map[fact.ID]probeFindings{}
	write := r.writer(ctx, next)
	err := next.deriver.All(ctx, next.At, func(entities []*entity.Entity) error {
		if err := write(entities); err != nil {
			return err
		}
		return inspect(entities)
	})
	r.startAmending()
	return err
}

// carryOver starts a base with every window computed again, and with the profiles and scores of the last generation, amended.
// In the benchmark, at a tenth of full size, that takes under half the CPU time of a base from nothing.
func (r *Refresher) carryOver(ctx context.Context, next *step, due []generations.Due, reach generations.Reach) error {
	if err := r.beginBase(ctx, next); err != nil {
		return err
	}
	for id := range r.probed {
		due = append(due, generations.Due{Entity: id, ProbesOnly: true})
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return r.deriver.Store.Generations.CarryOver(ctx, r.last, next.Base) })
	group.Go(func() error { return r.amend(ctx, next, due, reach) })
	err := group.Wait()
	r.startAmending()
	return err
}

func (r *Refresher) startAmending() {
	r.written = 0
	r.limit = (len(r.scored)+len(r.probed))*amendmentFactor + amendmentSlack
}

// dirtyEntities lists the entities with new facts of the wanted types, and has the score history written again where they bear on it.
func (r *Refresher) dirtyEntities(ctx context.Context, next *step, wanted func(generations.NewFacts) bool) ([]generations.DirtyEntity, error) {
	newFacts := slices.DeleteFunc(slices.Clone(next.newFacts), func(a generations.NewFacts) bool { return !wanted(a) })
	if len(newFacts) == 0 {
		return nil, nil
	}
	dirty, err := r.deriver.Store.Generations.DirtyEntities(ctx, next.stored, newFacts)
	for _, d := range dirty {
		if d.Entity.Kind().Scored() {
			r.history.rewind(d.Earliest)
		}
	}
	return dirty, err
}

func (r *Refresher) writer(ctx context.Context, next *step) func([]*entity.Entity) error {
	return func(entities []*entity.Entity) error {
		r.written += len(entities)
		for _, e := range entities {
			r.remember(e)
		}
		return r.deriver.Store.Generations.WriteEntities(ctx, next.Generation, entities)
	}
}
