package signals

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/ingest/source"
	"assay/internal/domain/fact"
	"assay/scoring"
)

const (
	targetsPerRun  = 2000
	targetsPerSave = 50
)

// round is a run of a collector, with what it has not stored yet.
type round struct {
	env       source.Env
	collector Collector
	run       *source.Run
	targets   []Target
	attempts  attempts
	unsaved   attempts
	pending   Result
	stored    map[fact.ID]scoring.Readings // before this run; nil until they are needed
	// suspects have failed since the last success. The fault is theirs if the upstream then serves another target.
	suspects []suspect
}

type suspect struct {
	id  fact.ID
	err error
}

func collect(ctx context.Context, env source.Env, c Collector, run *source.Run) error {
	all, err := c.Targets(ctx)
	if err != nil {
		return err
	}
	r := &round{env: env, collector: c, run: run, unsaved: attempts{}}
	r.targets = slices.DeleteFunc(slices.Clone(all), func(t Target) bool { return !c.Wants(t) })
	r.attempts, err = loadAttempts(ctx, env, run)
	if err != nil {
		return err
	}
	err = r.readAll(ctx, r.attempts.due(r.targets, c.interval(), run.StartedAt))
	run.SetFailing(r.attempts.failing(r.targets))
	return cmp.Or(r.save(ctx), err)
}

func (r *round) readAll(ctx context.Context, due []Target) error {
	if len(due) > 0 && r.collector.Check != nil {
		if err := r.collector.Check(ctx, r.targets); err != nil {
			return err
		}
	}
	for i, next := range due {
		if i == targetsPerRun || r.env.Clock.Since(r.run.StartedAt) > source.RunLength {
			if slices.ContainsFunc(due[i:], func(t Target) bool { return r.attempts[t.ID].At.Before(r.run.PassStart) }) {
				return cmp.Or(r.checkUpstream(ctx), source.ErrMore)
			}
			break
		}
		err := r.read(ctx, next)
		if err == nil && len(r.suspects) >= source.FailuresInARow {
			err = r.checkUpstream(ctx)
		}
		if err == nil && len(r.unsaved) >= targetsPerSave {
			err = r.save(ctx)
		}
		if err != nil {
			return err
		}
	}
	return r.checkUpstream(ctx)
}

func (r *round) fetch(ctx context.Context, t Target) (Result, error) {
	result := Result{Entity: t.ID, At: fact.Moment(r.env.Clock.Now())}
	err := r.collector.Read(ctx, t, &result)
	return result, err
}

// read returns an error only if the run should stop. What was read before a failure is true, and is kept.
func (r *round) read(ctx context.Context, t Target) error {
	result, err := r.fetch(ctx, t)
	r.pending.Readings = append(r.pending.Readings, result.Readings...)
	r.pending.Sightings = append(r.pending.Sightings, result.Sightings...)
	switch {
	case source.EndsRun(ctx, err):
		// One that needs more than a whole quota must not stay first in line for ever.
		if len(result.Readings) > 0 && r.run.Read == 0 {
			r.note(t.ID, attempt{At: result.At})
		}
		return err
	case source.IsRefusal(err):
		r.noteFailure(t.ID)
		r.setAside(suspect{t.ID, err})
	case err != nil:
		r.noteFailure(t.ID)
		r.suspects = append(r.suspects, suspect{t.ID, err})
	default:
		r.note(t.ID, attempt{At: result.At})
		r.run.Count(1, 0, 0)
		r.setAsideSuspects()
	}
	return nil
}

// checkUpstream reads a target that worked before. If that fails too, the upstream is at fault, and not the suspects.
func (r *round) checkUpstream(ctx context.Context) error {
	if len(r.suspects) == 0 {
		return nil
	}
	failure := fmt.Errorf("%s: %w", r.suspects[0].id, r.suspects[0].err)
	control, found := r.attempts.lastWorking(r.targets)
	if !found {
		return failure
	}
	switch _, err := r.fetch(ctx, control); {
	case source.EndsRun(ctx, err):
		return err
	case err != nil:
		r.noteFailure(control.ID)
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

// save stores what has been read, but for false zeros. Its error may be a counter's outage.
func (r *round) save(ctx context.Context) error {
	if len(r.unsaved)+len(r.pending.Readings) == 0 {
		return nil
	}
	outage := r.dropFalseZeros(ctx)
	if err := StoreSightings(ctx, r.env, r.run, r.pending.Sightings); err != nil {
		return err
	}
	if err := StoreReadings(ctx, r.env, r.run, r.pending.Readings); err != nil {
		return err
	}
	if len(r.unsaved) > 0 {
		if err := saveAttempts(ctx, r.env, r.run, r.unsaved); err != nil {
			return err
		}
	}
	r.pending, r.unsaved = Result{}, attempts{}
	return cmp.Or(r.run.Save(ctx, ""), outage)
}
