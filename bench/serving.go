package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/bench/internal/constants"
	"assay/bench/internal/requests"
	"assay/bench/internal/world"
)

// serving runs use against `assay serve` with default settings, which is started for the first part that needs it.
func (s *testbed) serving(ctx context.Context, use func(requests.Target) error) (err error) {
	if s.server == nil {
		if s.target.Keys, err = s.issueKeys(ctx); err != nil {
			return err
		}
		began := time.Now()
		if s.server, err = s.assay.Serve(ctx); err != nil {
			return err
		}
		s.results.state("starting `serve`, until it answers", seconds, time.Since(began).Seconds())
		s.target.URL = s.server.URL
	}
	if err := s.awaitQuiet(ctx); err != nil {
		return err
	}
	return use(s.target)
}

// whileArriving is serving, with probes arriving meanwhile so that the snapshot changes as it does in use.
func (s *testbed) whileArriving(ctx context.Context, use func(requests.Target) error) error {
	return s.serving(ctx, func(target requests.Target) error {
		arriving, stop := context.WithCancel(ctx)
		var group errgroup.Group
		group.Go(func() error { return s.arrive(arriving, nil) })
		err := use(target)
		stop()
		return errors.Join(err, group.Wait())
	})
}

// stopServing notes the server's peak of memory.
func (s *testbed) stopServing() (err error) {
	if s.server != nil {
		s.results.memory, err = s.server.PeakMemory()
		s.server.Stop()
	}
	return err
}

// awaitQuiet waits until the work of a first start is done: the change feed, the weekly reports and the indexes.
// Facts leave their windows all the time, so the work that remains grows with the size.
func (s *testbed) awaitQuiet(ctx context.Context) error {
	const patience = time.Hour
	span, quiet := 2*time.Second, 0.6
	if s.results.share > 1 {
		span, quiet = 10*time.Second, 1.3
	}
	for range patience / span {
		if cores, err := s.coresUsed(ctx, s.server.Process, span); err != nil || cores < quiet {
			return err
		}
	}
	return errors.New("the server stays busy with nothing to do")
}

func (s *testbed) measureRequests(ctx context.Context) error {
	return s.whileArriving(ctx, func(target requests.Target) error {
		return errors.Join(s.measureOneEntity(ctx, target), s.measureLists(ctx, target), s.measureSparklines(ctx, target))
	})
}

// loading is one side of a comparison of requests.
type loading struct {
	target   requests.Target
	workload requests.Workload
}

// loadInTurn loads the sides in turn, round after round, and gives each one's best.
func (s *testbed) loadInTurn(ctx context.Context, sides ...loading) ([]requests.Measurement, error) {
	best := make([]requests.Measurement, len(sides))
	for round := range 1 + s.rounds {
		for i, side := range sides {
			length := s.load
			if round == 0 {
				length /= 3 // to warm up
			}
			m, err := requests.Run(ctx, side.target, side.workload, length)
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

func (s *testbed) measureOneEntity(ctx context.Context, target requests.Target) error {
	ids := slices.Concat(s.world.Services, s.world.Scored)
	best, err := s.loadInTurn(ctx, loading{target, requests.OneEntity(ids)}, loading{target, requests.Typename()})
	if err == nil {
		s.results.compare("one entity by random id", perSecond("requests"), best[0].PerSecond, best[1].PerSecond)
	}
	return err
}

func (s *testbed) measureLists(ctx context.Context, target requests.Target) error {
	lists, sample, err := requests.TopLists(ctx, target, world.Tags)
	if err != nil {
		return err
	}
	baseline, err := constants.Serve(ctx, s.scratch, sample)
	if err != nil {
		return err
	}
	defer baseline.Stop()
	best, err := s.loadInTurn(ctx, loading{target, lists}, loading{requests.Target{URL: baseline.URL, Keys: target.Keys}, lists})
	if err == nil {
		s.results.compare("top 25 with pillars, none reused", perSecond("requests"), best[0].PerSecond, best[1].PerSecond)
		s.results.state("its p99 at 16 connections", milliseconds, best[0].P99.Seconds()*1000)
	}
	return err
}

func (s *testbed) measureSparklines(ctx context.Context, target requests.Target) error {
	best, err := s.loadInTurn(ctx, loading{target, requests.Sparklines().Gzipped()})
	if err == nil {
		s.results.state("top 25 with sparklines, repeated and gzipped", perSecond("requests"), best[0].PerSecond)
	}
	return err
}
