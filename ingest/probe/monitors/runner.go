// Package monitors checks the services that the operator's config file names, each at its own interval and from each location.
package monitors

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/ingest/probe/findings"
	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/platform/lease"
	"assay/internal/platform/wait"
)

const (
	leaseLength  = 8 * time.Second
	stopTimeout  = 10 * time.Second
	optOutsEvery = 5 * time.Second
	// First checks begin this far apart. That spreads many monitors, and keeps a few so close that they fail into one notice.
	startGap = 10 * time.Millisecond
)

// Runner checks the monitors while this process holds its location's lease. Other workers of that location stand by.
type Runner struct {
	Env     source.Env // with Current set
	Metrics *Metrics
	// Stored is raised once a check that may open or resolve an incident is stored. It may be nil.
	Stored wait.Signal
}

// Run works until ctx ends. After a failure of ClickHouse or Redis it starts again from what is stored.
func (r Runner) Run(ctx context.Context) {
	report := lease.Reporter(r.Env.Log, "the monitors stopped, and will start again")
	lease.Keep(ctx, r.Env.Redis, "monitors:"+r.Env.Config.Monitor.Location, leaseLength, time.Second, report, r.work)
}

// session is one turn with the lease.
type session struct {
	Runner
	recorder *findings.Recorder
	network  *network
	urgent   wait.Signal
	optedOut atomic.Pointer[map[string]bool]

	group   *errgroup.Group
	running map[fact.ID]*running
}

// running is a monitor's goroutine, with all that would make it another monitor.
type running struct {
	settings config.OwnMonitor
	from     config.Monitor
	stop     context.CancelFunc
	ended    sync.WaitGroup
}

func (r Runner) work(ctx context.Context) error {
	storing, stopStoring := context.WithCancel(context.WithoutCancel(ctx))
	defer stopStoring()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopTimeout, stopStoring) })()
	s := &session{Runner: r, recorder: findings.NewRecorder(storing, r.Env.Store), urgent: wait.NewSignal(), running: map[fact.ID]*running{}}
	s.network = &network{env: r.Env}
	s.group, ctx = errgroup.WithContext(ctx)
	s.group.Go(func() error { return s.followConfig(ctx) })
	s.group.Go(func() error { return s.flushUrgent(ctx) })
	return errors.Join(s.group.Wait(), s.recorder.Flush())
}

func (s *session) followConfig(ctx context.Context) error {
	var applied *config.Config
	for {
		settings, replaced := s.Env.Current.Get()
		if len(settings.Monitors) > 0 {
			if err := s.readOptOuts(ctx); err != nil {
				return err
			}
		}
		if settings != applied {
			if err := s.apply(ctx, settings); err != nil {
				return err
			}
			applied = settings
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-replaced:
		case <-time.After(optOutsEvery):
		}
	}
}

func (s *session) readOptOuts(ctx context.Context) error {
	optOuts, err := s.Env.Store.Accounts.OptOutsAt(ctx, s.Env.Clock.Now().Add(fact.MaxLead))
	if err != nil && s.optedOut.Load() != nil {
		return nil // the checks go on by the last list, for as long as their results can wait for ClickHouse
	}
	hosts := map[string]bool{}
	for _, optOut := range optOuts {
		hosts[optOut.Host] = true
	}
	s.optedOut.Store(&hosts)
	return err
}

// flushUrgent stores at once the checks that an alert may be waiting for.
func (s *session) flushUrgent(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-s.urgent:
		}
		if err := s.recorder.Flush(); err != nil {
			return err
		}
		s.Stored.Raise()
	}
}

// apply stops the monitors that are gone or differ, and starts those that are new. The others go on undisturbed.
func (s *session) apply(ctx context.Context, settings *config.Config) error {
	var starting []config.OwnMonitor
	kept := map[fact.ID]*running{}
	for _, m := range settings.Monitors {
		if r := s.running[m.ID]; r != nil && reflect.DeepEqual(r.settings, m) && reflect.DeepEqual(r.from, settings.Monitor) {
			kept[m.ID] = r
		} else {
			starting = append(starting, m)
		}
	}
	for id, r := range s.running {
		if kept[id] == nil {
			r.stop()
			r.ended.Wait()
		}
	}
	s.running = kept
	s.network.configure(settings)
	if err := errors.Join(s.recorder.Flush(), list(ctx, s.Env, settings.Monitors)); err != nil || len(starting) == 0 {
		return err
	}
	monitors, err := s.load(ctx, settings, starting)
	for i, m := range monitors {
		own, stop := context.WithCancel(ctx)
		r := &running{settings: m.settings, from: settings.Monitor, stop: stop}
		kept[m.settings.ID] = r
		r.ended.Add(1)
		s.group.Go(func() error {
			defer r.ended.Done()
			return m.run(own, time.Duration(i)*startGap%m.settings.Interval())
		})
	}
	return err
}

func (s *session) load(ctx context.Context, settings *config.Config, starting []config.OwnMonitor) ([]*monitor, error) {
	ids, until := make([]fact.ID, len(starting)), s.Env.Clock.Now().Add(fact.MaxLead)
	for i, m := range starting {
		ids[i] = m.ID
	}
	known, err := findings.Load(ctx, s.Env, ids, until)
	if err != nil {
		return nil, err
	}
	schedules, err := s.Env.Store.Facts.ScheduleHistory(ctx, ids, until, 1)
	if err != nil {
		return nil, err
	}
	monitors := make([]*monitor, len(starting))
	for i, own := range starting {
		monitors[i] = s.newMonitor(settings, own, known[own.ID])
		if history := schedules[own.ID]; len(history) > 0 {
			monitors[i].schedule = history[0]
		}
	}
	return monitors, nil
}
