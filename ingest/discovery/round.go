package discovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/ingest/source"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/scoring"
)

const (
	targetsPerRun  = 2000
	targetsPerSave = 50
	failuresInARow = 3
)

// round is a run of a collector, with what it has not stored yet.
type round struct {
	*Projects
	collector collector
	run       *source.Run
	targets   []target
	attempts  attempts
	unsaved   attempts
	gathered  harvest
	stored    map[fact.ID]scoring.Readings // before this run; nil until they are needed
	// suspects have failed since the last success. The fault is theirs if the upstream then serves another target.
	suspects []suspect
}

type suspect struct {
	id  fact.ID
	err error
}

func (p *Projects) collect(c collector) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		all, err := c.targets(ctx)
		if err != nil {
			return err
		}
		r := &round{Projects: p, collector: c, run: run, unsaved: attempts{}}
		r.targets = slices.DeleteFunc(slices.Clone(all), func(t target) bool { return !c.wants(t) })
		if r.attempts, err = p.loadAttempts(ctx, run); err != nil {
			return err
		}
		err = r.take(ctx, r.attempts.due(r.targets, c.refresh, run.StartedAt))
		run.SetFailing(r.attempts.failing(r.targets))
		return cmp.Or(r.save(ctx), err)
	}
}

func (r *round) take(ctx context.Context, due []target) error {
	if len(due) > 0 && r.collector.check != nil {
		if err := r.collector.check(ctx); err != nil {
			return err
		}
	}
	for i, next := range due {
		if i == targetsPerRun || r.env.Clock.Since(r.run.StartedAt) > runLength {
			if slices.ContainsFunc(due[i:], func(t target) bool { return r.attempts[t.id].At.Before(r.run.PassStart) }) {
				return cmp.Or(r.judgeSuspects(ctx), source.ErrMore)
			}
			break
		}
		err := r.read(ctx, next)
		if err == nil && len(r.suspects) >= failuresInARow {
			err = r.judgeSuspects(ctx)
		}
		if err == nil && len(r.unsaved) >= targetsPerSave {
			err = r.save(ctx)
		}
		if err != nil {
			return err
		}
	}
	return r.judgeSuspects(ctx)
}

func (r *round) harvest(ctx context.Context, t target) (harvest, error) {
	h := harvest{entity: t.id, at: fact.Moment(r.env.Clock.Now())}
	err := r.collector.read(ctx, t, &h)
	return h, err
}

// read returns an error only if the run should stop. What was read before a failure is true, and is kept.
func (r *round) read(ctx context.Context, t target) error {
	h, err := r.harvest(ctx, t)
	r.gathered.readings = append(r.gathered.readings, h.readings...)
	r.gathered.sightings = append(r.gathered.sightings, h.sightings...)
	switch {
	case endsRun(ctx, err):
		// One that needs more than a whole quota must not hold the first place for ever.
		if len(h.readings) > 0 && r.run.Read == 0 {
			r.note(t.id, attempt{At: h.at})
		}
		return err
	case isRefusal(err):
		r.noteFailure(t.id)
		r.setAside(suspect{t.id, err})
	case err != nil:
		r.noteFailure(t.id)
		r.suspects = append(r.suspects, suspect{t.id, err})
	default:
		r.note(t.id, attempt{At: h.at})
		r.run.Count(1, 0, 0)
		r.setAsideSuspects()
	}
	return nil
}

// judgeSuspects asks for a target that worked before. Unless that works again, the upstream is failing.
func (r *round) judgeSuspects(ctx context.Context) error {
	if len(r.suspects) == 0 {
		return nil
	}
	failure := fmt.Errorf("%s: %w", r.suspects[0].id, r.suspects[0].err)
	control, found := r.attempts.lastWorking(r.targets)
	if !found {
		return failure
	}
	switch _, err := r.harvest(ctx, control); {
	case endsRun(ctx, err):
		return err
	case err != nil:
		r.noteFailure(control.id)
		return failure
	}
	r.setAsideSuspects()
	return nil
}

func (r *round) note(id fact.ID, last attempt) { r.attempts[id], r.unsaved[id] = last, last }

// noteFailure leaves the target due at the next run, until it is set aside.
func (r *round) noteFailure(id fact.ID) {
	last := r.attempts[id]
	last.At, last.Failed = fact.Moment(r.env.Clock.Now()), true
	r.note(id, last)
	r.run.Count(1, 0, 1)
}

func (r *round) setAside(s suspect) {
	last, failing := r.attempts[s.id], r.run.Failure(string(s.id), s.err)
	if last.Failing != nil {
		failing.Since = last.Failing.Since
	}
	last.Failures, last.Failing = last.Failures+1, &failing
	r.note(s.id, last)
}

func (r *round) setAsideSuspects() {
	for _, s := range r.suspects {
		r.setAside(s)
	}
	r.suspects = nil
}

// save stores all that can be believed. Its error may be a counter's outage.
func (r *round) save(ctx context.Context) error {
	if len(r.unsaved)+len(r.gathered.readings) == 0 {
		return nil
	}
	outage := r.dropFalseZeros(ctx)
	if err := r.record(ctx, r.run, r.gathered.sightings); err != nil {
		return err
	}
	if err := facts.Readings.Insert(ctx, r.env.Store.DB, r.gathered.readings); err != nil {
		return err
	}
	r.run.Count(0, len(r.gathered.readings), 0)
	if len(r.unsaved) > 0 {
		if err := r.saveAttempts(ctx, r.run, r.unsaved); err != nil {
			return err
		}
	}
	r.gathered, r.unsaved = harvest{}, attempts{}
	return cmp.Or(r.run.Save(ctx, ""), outage)
}
