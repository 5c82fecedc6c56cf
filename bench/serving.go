package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/bench/internal/constants"
	"assay/bench/internal/program"
	"assay/bench/internal/requests"
	"assay/bench/internal/world"
)

// limits is a configuration of rate limiting.
type limits struct{ name, config string }

var (
	limitsOff = limits{"limits off", "access: {without_key: {per_minute: 0, per_day: 0}}"}
	limitsOn  = limits{"limits on", "access: {without_key: {per_minute: 1000000000, per_day: 1000000000}}"}
)

// serving runs `assay serve` for as long as use does, and notes its peak of memory.
func (s *stand) serving(ctx context.Context, l limits, use func(*program.Server) error) error {
	config := filepath.Join(s.scratch, "assay.yaml")
	if err := os.WriteFile(config, []byte(l.config), 0o600); err != nil {
		return err
	}
	server, err := s.assay.Serve(ctx, "--config", config)
	if err != nil {
		return err
	}
	defer server.Stop()
	if err := s.awaitQuiet(ctx, server); err != nil {
		return err
	}
	if err := use(server); err != nil {
		return err
	}
	peak, err := server.PeakMemory()
	s.results.memory = max(s.results.memory, peak)
	return err
}

// awaitQuiet waits, for ten minutes at most, until the work of a first start is done: its base, the weekly reports and the indexes.
func (s *stand) awaitQuiet(ctx context.Context, server *program.Server) error {
	const span, quiet = 3 * time.Second, 0.4
	for range 10 * time.Minute / span {
		if cores, err := s.coresUsed(ctx, server.Process, span); err != nil || cores < quiet {
			return err
		}
	}
	return errors.New("the server stays busy with nothing to do")
}

// measureRequests loads the API while probes arrive, so that the snapshot changes as it does in use.
func (s *stand) measureRequests(ctx context.Context) error {
	for _, l := range []limits{limitsOff, limitsOn} {
		err := s.serving(ctx, l, func(server *program.Server) error {
			arriving, stop := context.WithCancel(ctx)
			var group errgroup.Group
			group.Go(func() error { return s.arrive(arriving, nil) })
			err := errors.Join(s.measureOneEntity(ctx, server, l), s.measureLists(ctx, server, l), s.measureSparklines(ctx, server, l))
			stop()
			return errors.Join(err, group.Wait())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// loading is one side of a comparison of requests.
type loading struct {
	url      string
	workload requests.Workload
}

// raceRequests loads the sides in turn, round after round, and gives each one's best.
func (s *stand) raceRequests(ctx context.Context, sides ...loading) ([]requests.Measurement, error) {
	best := make([]requests.Measurement, len(sides))
	for round := range 1 + s.rounds {
		for i, side := range sides {
			length := s.load
			if round == 0 {
				length /= 3 // to warm up
			}
			m, err := requests.Run(ctx, side.url, side.workload, length)
			if err != nil {
				return best, err
			}
			if round > 0 && m.PerSecond > best[i].PerSecond {
				best[i] = m
			}
		}
	}
	return best, nil
}

func (s *stand) measureOneEntity(ctx context.Context, server *program.Server, l limits) error {
	ids := slices.Concat(s.world.Services, s.world.Scored)
	best, err := s.raceRequests(ctx, loading{server.URL, requests.OneEntity(ids)}, loading{server.URL, requests.Typename()})
	if err == nil {
		s.results.compare("one entity by random id, "+l.name, perSecond("requests"), best[0].PerSecond, best[1].PerSecond, atLeast(0.5))
	}
	return err
}

func (s *stand) measureLists(ctx context.Context, server *program.Server, l limits) error {
	lists, sample, err := requests.TopLists(ctx, server.URL, world.Tags)
	if err != nil {
		return err
	}
	baseline, err := constants.Serve(ctx, s.scratch, sample)
	if err != nil {
		return err
	}
	defer baseline.Stop()
	best, err := s.raceRequests(ctx, loading{server.URL, lists}, loading{baseline.URL, lists})
	if err == nil {
		s.results.compare("top 25 with pillars, none reused, "+l.name, perSecond("requests"), best[0].PerSecond, best[1].PerSecond, atLeast(1.5))
		s.results.state("its p99 at 16 connections, "+l.name, milliseconds, best[0].P99.Seconds()*1000, atMost(50))
	}
	return err
}

func (s *stand) measureSparklines(ctx context.Context, server *program.Server, l limits) error {
	baseline, err := requests.ServePerRequest(ctx, server.URL, s.dsn)
	if err != nil {
		return err
	}
	defer baseline.Close()
	plain := requests.Sparklines()
	best, err := s.raceRequests(ctx, loading{server.URL, plain}, loading{baseline.URL, plain}, loading{server.URL, plain.Gzipped()})
	if err == nil {
		s.results.compare("top 25 with sparklines, repeated, "+l.name, perSecond("requests"), best[0].PerSecond, best[1].PerSecond, atLeast(50))
		s.results.compare("the same, gzipped by Assay alone, "+l.name, perSecond("requests"), best[2].PerSecond, best[1].PerSecond, atLeast(50))
	}
	return err
}
