// Package refresh keeps the derived tables and the score history current, by publishing generations.
package refresh

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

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
	// longestGap is how old a generation may be and still be amended. The agenda grows with the gap.
	longestGap = 3 * time.Hour
)

// Refresher writes the generations. Only one may run on a database at a time.
//
// It begins by computing a base from nothing. From then on it computes only the entities that
// new facts touch or that its agenda has due, and the windows whose slots end at each clock hour.
type Refresher struct {
	deriver derive.Deriver
	clock   clockwork.Clock
	history *historyMark
	reader  Reader

	reportCheck  func(CarryOverCheck)
	inBackground bool // whether jobs run beside the refreshes, and not within them

	mostUndropped int
	undropped     int // bases begun since the old ones were last dropped

	last    generations.Generation // zero until a base is written, and after a failure to write
	agenda  []generations.Due      // what falls due after last, up to planned
	planned time.Time
	aliases *derive.Aliases          // those in force, or nil until they are needed
	probed  map[uint64]probeFindings // what each service's stored profile took from its probes, by the hash of its id
	hourly  int                      // how many of them are checked hourly

	baseAt, checkedAt time.Time
	size, written     int // rows of the last base from nothing, and those that amend the current base

	// The jobs are nil unless they are under way.
	hour    *nextHour
	base    *nextBase
	check   *job[CarryOverCheck]
	rebuild rebuildStage
}

// NewRefresher makes a Refresher that has written nothing yet.
func NewRefresher(deriver derive.Deriver, clock clockwork.Clock) *Refresher {
	return &Refresher{deriver: deriver, clock: clock, history: &historyMark{}, reportCheck: func(CarryOverCheck) {}, mostUndropped: mostUndropped}
}

// Refresh publishes a generation for the present, unless the last is recent and still right. Then it starts the jobs that are due.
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
	if r.rebuild == rebuildRecording && r.historyComplete() {
		r.rebuild = noRebuild
	}
	// A failure from here on leaves the generation as good as it was.
	if r.undropped > 0 && r.base == nil {
		err = r.dropOldBases(ctx, r.last.Base)
	}
	r.prepareHour(ctx)
	r.startCheck(ctx)
	return cmp.Or(r.startCarryOver(ctx), err)
}

// stopJobs ends those that are under way, and forgets their results.
func (r *Refresher) stopJobs() {
	if r.hour != nil {
		r.hour.staging.stop()
	}
	if r.base != nil {
		r.base.copying.stop()
	}
	r.check.stop()
	r.hour, r.base, r.check = nil, nil, nil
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
	mended, err := r.finishCheck(next)
	if err != nil {
		return false, err
	}
	moved, err := r.finishCarryOver(ctx, next)
	switch due = append(due, mended...); {
	case err != nil:
		return false, err
	case !next.At.Before(endOfHour(r.last.At)):
		return true, r.amendAcrossHour(ctx, next, due, reach)
	case len(next.newFacts)+len(due) > 0:
		return true, r.amend(ctx, next, due, reach)
	}
	return moved || next.EarliestNewFact != nil || next.At.Sub(r.last.At) >= Heartbeat || !r.history.until().Equal(r.last.HistoryUntil), nil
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

// writeOrigin starts a base by computing every entity from the facts alone.
func (r *Refresher) writeOrigin(ctx context.Context, next *step) error {
	r.stopJobs()
	if err := r.beginBase(ctx, next.Number); err != nil {
		return err
	}
	if _, err := r.dirtyEntities(ctx, next, generations.NewFacts.OfScoreInputs); err != nil {
		return err
	}
	if err := writeCatalogue(ctx, next.deriver); err != nil {
		return err
	}
	next.Base, next.Origin = next.Number, next.Number
	r.baseAt, r.checkedAt, r.planned = next.At, next.At, next.At
	r.agenda, r.aliases, r.probed = nil, nil, map[uint64]probeFindings{}
	r.written, r.hourly = 0, 0
	if err := next.deriver.All(ctx, next.At, r.writer(ctx, next)); err != nil {
		return err
	}
	r.size, r.written = r.written, 0
	if r.rebuild != noRebuild {
		r.forgetThePast(next)
	}
	return nil
}

func writeCatalogue(ctx context.Context, deriver derive.Deriver) error {
	catalogue, err := deriver.Store.Facts.Benchmarks(ctx)
	if err == nil {
		err = deriver.Store.Generations.WriteCatalogue(ctx, catalogue)
	}
	if err != nil {
		return fmt.Errorf("storing the benchmarks' definitions: %w", err)
	}
	return nil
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
