// Package alert turns incidents and the change feed into notices, and delivers them.
//
// Each step stores an alert's state, with its new notices, in one row, and only then copies those to the outbox.
// So a kill at any point loses no event and makes no second notice of one. Redis holds only the lease.
package alert

import (
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"assay/internal/config"
	"assay/internal/domain/entity"
	"assay/internal/figures/snapshot"
	"assay/internal/platform/lease"
	"assay/internal/platform/wait"
	"assay/internal/publish/alert/targets"
	"assay/internal/store"
)

const (
	leaseLength = 8 * time.Second
	pollEvery   = time.Second
)

// Filters compiles each alert's filter, by the alert's name.
type Filters func(*config.Config) (map[string]func(*entity.Entity) bool, error)

// Service runs the alerts while this process holds their lease.
type Service struct {
	Store     *store.Store
	Redis     *redis.Client
	Snapshots *snapshot.Loader
	Clock     clockwork.Clock
	Log       zerolog.Logger
	Config    *config.Current
	Filters   Filters
	Metrics   *Metrics
	BaseURL   string      // of the pages that notices link to
	Woken     wait.Signal // raised when an incident has changed; may be nil
}

// Run works until ctx ends. After a failure, and for a new configuration, it starts again from what is stored.
func (s *Service) Run(ctx context.Context) {
	report := lease.Reporter(s.Log, "the alerts stopped, and will start again")
	for ctx.Err() == nil {
		settings, replaced := s.Config.Get()
		current, stop := context.WithCancel(ctx)
		go func() {
			select {
			case <-replaced:
				stop()
			case <-current.Done():
			}
		}()
		// A worker without alerts leaves the lease to one that has some.
		if len(settings.Alerts) > 0 || settings.Heartbeat != nil {
			lease.Keep(current, s.Redis, "alerts", leaseLength, pollEvery, report, func(held context.Context) error { return s.work(held, settings, report) })
		}
		<-current.Done()
		stop()
	}
}

func (s *Service) work(ctx context.Context, settings *config.Config, report lease.Report) error {
	d, err := s.open(ctx, settings)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, a := range d.alerts {
		for _, q := range a.queues {
			group.Go(func() error { return q.run(ctx) })
		}
	}
	stepped := wait.NewSignal()
	if settings.Heartbeat != nil {
		group.Go(func() error { return s.beat(ctx, settings, stepped) })
	}
	group.Go(func() error {
		for range s.Woken.Rounds(ctx, pollEvery) {
			if err := d.step(ctx); err != nil {
				return err
			}
			report(ctx, nil)
			stepped.Raise()
		}
		return ctx.Err()
	})
	return group.Wait()
}

// beat requests the heartbeat URL, each time only after a step has gone well. That takes this process, ClickHouse and Redis.
func (s *Service) beat(ctx context.Context, settings *config.Config, stepped wait.Signal) error {
	endpoint := targets.NewEndpoint(settings.Heartbeat.Value(), settings.Monitor.OwnPolicy(), s.Clock)
	report := lease.Reporter(s.Log, "the heartbeat was not accepted")
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-stepped:
		}
		next := s.Clock.Now().Add(settings.Heartbeat.Interval())
		var refusal error
		if outcome := endpoint.Get(ctx); !outcome.Accepted {
			refusal = errors.New(outcome.Text)
		}
		report(ctx, refusal)
		if err := wait.On(ctx, s.Clock, s.Clock.Until(next)); err != nil {
			return err
		}
	}
}
