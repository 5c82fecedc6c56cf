package main

import (
	"context"
	"errors"
	"log"
	"os"
	"runtime/debug"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"assay/bench/internal/program"
	"assay/internal/figures/derive"
	"assay/internal/figures/refresh"
	"assay/internal/platform/wait"
)

// measureRefresh gives the CPU that the refresher adds, in this process and in ClickHouse, to that of storing the probes.
func (s *testbed) measureRefresh(ctx context.Context) error {
	options, err := redis.ParseURL(s.servers.RedisURL)
	if err != nil {
		return err
	}
	client, self := redis.NewClient(options), program.Process(os.Getpid())
	defer func() { _ = client.Close() }()
	keeper := refresh.Worker{Deriver: derive.Deriver{Store: s.store}, Redis: client, Clock: clockwork.NewRealClock(), Log: zerolog.New(log.Writer())}
	debug.FreeOSMemory() // what earlier parts left would be collected meanwhile
	if err := avoidFullHour(ctx, 2*s.arrival); err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	var group errgroup.Group
	group.Go(func() error { return s.arrive(running, nil) })
	storing, err := s.coresUsed(ctx, self, s.arrival/4)
	group.Go(func() error { keeper.Run(running); return nil })
	err = errors.Join(err, keeper.AwaitCurrent(ctx), wait.For(ctx, warmUp))
	both, cpuErr := s.coresUsed(ctx, self, s.arrival/2)
	stop()
	if err := errors.Join(err, cpuErr, group.Wait()); err != nil {
		return err
	}
	s.results.state("CPU of the refresh while probes arrive", coresUnit, both-storing)
	return nil
}
