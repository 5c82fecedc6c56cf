package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/bench/internal/constants"
	"assay/bench/internal/program"
	"assay/bench/internal/requests"
	"assay/bench/internal/world"
)

// serving runs `assay serve` with default settings for as long as use does, and notes its peak of memory.
func (s *testbed) serving(ctx context.Context, use func(requests.Target, *program.Server) error) error {
	keys, err := s.issueKeys(ctx)
	if err != nil {
		return err
	}
	server, err := s.assay.Serve(ctx)
	if err != nil {
		return err
	}
	defer server.Stop()
	if err := s.awaitQuiet(ctx, server); err != nil {
		return err
	}
	if err := use(requests.Target{URL: server.URL, Keys: keys}, server); err != nil {
		return err
	}
	peak, err := server.PeakMemory()
	s.results.memory = max(s.results.memory, peak)
	return err
}

// awaitQuiet waits, for ten minutes at most, until the work of a first start is done: its base, the weekly reports and the indexes.
func (s *testbed) awaitQuiet(ctx context.Context, server *program.Server) error {
	const span, quiet = 3 * time.Second, 0.4
	for range 10 * time.Minute / span {
		if cores, err := s.coresUsed(ctx, server.Process, span); err != nil || cores < quiet {
			return err
		}
	}
	return errors.New("the server stays busy with nothing to do")
}

// measureRequests loads the API while probes arrive, so that the snapshot changes as it does in use.
func (s *testbed) measureRequests(ctx context.Context) error {
	return s.serving(ctx, func(target requests.Target, _ *program.Server) error {
		arriving, stop := context.WithCancel(ctx)
		var group errgroup.Group
		group.Go(func() error { return s.arrive(arriving, nil) })
		err := errors.Join(s.measureOneEntity(ctx, target), s.measureLists(ctx, target), s.measureSparklines(ctx, target))
		stop()
		return errors.Join(err, group.Wait())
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
	plain := requests.Sparklines()
	best, err := s.loadInTurn(ctx, loading{target, plain}, loading{target, plain.Gzipped()})
	if err == nil {
		s.results.state("top 25 with sparklines, repeated", perSecond("requests"), best[0].PerSecond)
		s.results.state("the same, gzipped", perSecond("requests"), best[1].PerSecond)
	}
	return err
}
