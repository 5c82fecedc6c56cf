package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
	"assay/internal/platform/lease"
	"assay/internal/platform/wait"
)

const (
	longestRun  = 30 * time.Minute
	pollEvery   = 15 * time.Second
	firstRetry  = time.Minute
	leaseLength = 10 * time.Second // in real time, which is what Redis expires by
	saveTimeout = 10 * time.Second
)

// Serve runs each source whenever it is due, until ctx ends. One that fails or hangs holds up no other.
func (e Env) Serve(ctx context.Context, jobs []Job) {
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() {
			for {
				if _, err := e.RunIfDue(ctx, job); err != nil && ctx.Err() == nil && !errors.Is(err, lease.ErrHeld) {
					e.Log.Warn().Err(err).Str("source", job.Name).Msg("the source's run did not complete")
				}
				if e.Sleep(ctx, min(pollEvery, e.cadence(job))) != nil {
					return
				}
			}
		})
	}
	running.Wait()
}

// RunIfDue runs the source once if its time has come. It returns the newest run.
func (e Env) RunIfDue(ctx context.Context, job Job) (fact.SourceRun, error) {
	due := func(last fact.SourceRun) bool {
		return !e.Clock.Now().Before(last.NextAt) || (last.Outcome == fact.RunNotConfigured) != (job.Missing != "")
	}
	last, err := e.lastRun(ctx, job.Name)
	if err != nil || !due(last) {
		return last, err
	}
	run, err := e.leased(ctx, job, due)
	if errors.Is(err, ErrMore) || run.Outcome == fact.RunNotConfigured {
		err = nil
	}
	return run, err
}

// Run runs the source once, due or not. The error is nil only if the pass completed.
// It waits out the lease of a worker that has died.
func (e Env) Run(ctx context.Context, job Job) (fact.SourceRun, error) {
	began := time.Now()
	for range wait.Rounds(ctx, leaseLength/50) {
		run, err := e.leased(ctx, job, func(fact.SourceRun) bool { return true })
		if !errors.Is(err, lease.ErrHeld) {
			return run, err
		}
		if time.Since(began) > leaseLength+time.Second {
			return run, fmt.Errorf("another process is reading %s: let it finish, or stop it", job.Name)
		}
	}
	return fact.SourceRun{}, context.Cause(ctx)
}

// RunPass makes one pass of a source, or finishes the one under way. It reports each run, and returns nil only if the pass completed.
func (e Env) RunPass(ctx context.Context, job Job, report func(fact.SourceRun)) error {
	for {
		run, err := e.Run(ctx, job)
		if run.Source != "" {
			report(run)
		}
		if !errors.Is(err, ErrMore) {
			return err
		}
	}
}

func (e Env) leased(ctx context.Context, job Job, due func(fact.SourceRun) bool) (run fact.SourceRun, err error) {
	err = lease.Hold(ctx, e.Redis, "source:"+job.Name, leaseLength, func(ctx context.Context) (err error) {
		run, err = e.lastRun(ctx, job.Name)
		if err == nil && due(run) {
			run, err = e.run(ctx, job, run)
		}
		return err
	})
	return run, err
}

func (e Env) run(ctx context.Context, job Job, last fact.SourceRun) (fact.SourceRun, error) {
	now := fact.Moment(e.Clock.Now())
	run := &Run{env: e, SourceRun: fact.SourceRun{
		Source: job.Name, StartedAt: now, NextAt: now, Outcome: fact.RunRunning, Failures: last.Failures,
		PassStart: cmp.Or(last.PassStart, now), Cursor: last.Cursor, Watermark: last.Watermark, Failing: last.Failing,
	}}
	if !now.After(last.StartedAt) {
		run.StartedAt = last.StartedAt.Add(time.Millisecond) // the time is the run's key
	}
	if job.Missing != "" {
		run.Outcome, run.Problem, run.PassStart, run.NextAt = fact.RunNotConfigured, job.Missing, last.PassStart, now.Add(24*time.Hour)
		return run.SourceRun, errors.Join(fmt.Errorf("%s is not configured: %s", job.Name, job.Missing), e.saveRun(ctx, &run.SourceRun))
	}
	if err := e.saveRun(ctx, &run.SourceRun); err != nil {
		return run.SourceRun, err
	}
	bounded, stop := context.WithTimeout(ctx, longestRun)
	defer stop()
	err := job.Read(bounded, run)
	if ctx.Err() != nil && err != nil {
		// Stopped, or no longer the holder: the last saved page stands, and the source stays due.
		return run.SourceRun, context.Cause(ctx)
	}
	if outOfTime := e.Clock.Since(now) >= longestRun; outOfTime && run.progressed && err != nil && !errors.Is(err, ErrIncomplete) {
		err = ErrMore // a slow upstream is no failure
	}
	run.conclude(err, e.cadence(job))
	saving, stopSaving := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer stopSaving()
	err = errors.Join(err, e.saveRun(saving, &run.SourceRun))
	return run.SourceRun, err
}

func (r *Run) conclude(err error, every time.Duration) {
	now := fact.Moment(r.env.Clock.Now())
	if err != nil && !errors.Is(err, ErrMore) {
		r.Problem = err.Error()
	}
	r.Problem = cmp.Or(r.Problem, r.failingSummary())
	busy, throttled := errors.AsType[*hostlimit.Busy](err)
	switch {
	case err == nil:
		r.Outcome, r.Failures, r.NextAt = fact.RunComplete, 0, r.PassStart.Add(every)
		r.Watermark, r.PassStart, r.Cursor = r.PassStart, time.Time{}, ""
	case errors.Is(err, ErrMore):
		r.Outcome, r.Failures, r.NextAt = fact.RunPartial, 0, now
	case throttled:
		r.Outcome, r.NextAt = fact.RunThrottled, busy.Until
	case errors.Is(err, ErrIncomplete):
		r.Outcome, r.NextAt = fact.RunIncomplete, now.Add(min(time.Hour<<min(r.Failures, 8), every))
		r.PassStart, r.Cursor = time.Time{}, ""
		r.Failures++
	default:
		r.Outcome, r.NextAt = fact.RunFailed, now.Add(min(firstRetry<<min(r.Failures, 12), every))
		r.Failures++
	}
}

func (e Env) cadence(job Job) time.Duration {
	return cmp.Or(e.Config.Source(job.Name).Every.Value(), job.Every)
}

func progressKey(name string) string { return "assay:source:" + name }

// saveRun writes the log first: a Redis that lags behind it costs only a page read again.
func (e Env) saveRun(ctx context.Context, run *fact.SourceRun) error {
	run.UpdatedAt = fact.Moment(e.Clock.Now())
	if err := e.Store.Journal.LogRun(ctx, *run); err != nil {
		return err
	}
	text, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return e.Redis.Set(ctx, progressKey(run.Source), text, 0).Err()
}

func (e Env) lastRun(ctx context.Context, name string) (fact.SourceRun, error) {
	var run fact.SourceRun
	text, err := e.Redis.Get(ctx, progressKey(name)).Bytes()
	if err == nil {
		err = json.Unmarshal(text, &run)
	}
	if !errors.Is(err, redis.Nil) {
		return run, err
	}
	logged, err := e.Store.Journal.SourceRuns(ctx, name, 1)
	if len(logged) > 0 {
		run = logged[0]
	}
	return run, err
}
