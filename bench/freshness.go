package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/bench/internal/program"
	"assay/bench/internal/requests"
	"assay/internal/domain/fact"
	"assay/internal/platform/wait"
	"assay/internal/store/facts"
)

const (
	fullArrivalsPerHour = 150_000
	// warmUp lets the refresher settle into its pace.
	warmUp    = 5 * time.Second
	pollEvery = 50 * time.Millisecond
	// giveUpAfter is how long a fact may stay out of sight before the run fails.
	giveUpAfter = 2 * time.Minute
)

// arrive stores probes at the reference rate, about once a second as the prober does, until ctx ends. Each service
// keeps its place in its interval, as it does in the real schedule, and further checks of random ones make up the rate.
// stored, which may be nil, is given the last probe of each batch, dated when its insert began.
func (s *testbed) arrive(ctx context.Context, stored func(fact.Probe)) error {
	random, services := rand.New(rand.NewPCG(2, 2)), len(s.world.Services)
	furtherPerHour := fullArrivalsPerHour*min(1, s.results.share) - float64(services*s.world.ChecksPerDay())/24
	began, further := time.Now(), 0
	for last := began; wait.For(ctx, storingDelay/2+rand.N(storingDelay)) == nil; {
		now := time.Now()
		due := slices.Collect(s.world.Due(last, now))
		for last = now; float64(further) < now.Sub(began).Hours()*furtherPerHour; further++ {
			due = append(due, random.IntN(services))
		}
		var batch []fact.Probe
		for _, service := range due {
			batch = append(batch, s.world.Probe(service, fact.Moment(now), random))
		}
		if err := facts.Probes.Insert(context.WithoutCancel(ctx), s.store.DB, batch); err != nil {
			return err
		}
		if stored != nil && len(batch) > 0 {
			stored(batch[len(batch)-1])
		}
	}
	return nil
}

func (s *testbed) measureFreshness(ctx context.Context) error {
	return s.serving(ctx, func(requests.Target) error {
		return s.timeNewFacts(ctx, "a new fact visible in the API", func() error {
			cores, err := s.coresUsed(ctx, s.server.Process, s.arrival)
			s.results.state("CPU while probes arrive, in all: inserts, refresh, API and change feed", coresUnit, cores)
			return err
		})
	})
}

// measureFullHour waits for the next one, and times the facts that arrive around it.
func (s *testbed) measureFullHour(ctx context.Context) error {
	err := s.whileArriving(ctx, func(requests.Target) error {
		before := warmUp + s.arrival/2
		from := fact.Hourly.AddSlots(time.Now().Add(before), 1).Add(-before)
		log.Printf("  waiting until %s", from.Local().Format(time.TimeOnly))
		return wait.For(ctx, time.Until(from))
	})
	if err != nil {
		return err
	}
	return s.timeNewFacts(ctx, "a new fact across the full hour", func() error { return wait.For(ctx, s.arrival) })
}

// measureRebuild times the facts that arrive while `assay rebuild` sums up the probes and computes every entity again,
// and for the start of the score history, which is the same work to its end. It leaves the rest of that undone.
func (s *testbed) measureRebuild(ctx context.Context) error {
	err := s.serving(ctx, func(requests.Target) error {
		return s.timeNewFacts(ctx, "a new fact during a rebuild", func() error {
			rebuilding, stop := context.WithCancel(ctx)
			defer stop()
			ended := make(chan error, 1)
			go func() { ended <- s.assay.Run(rebuilding, "rebuild") }()
			for range wait.Rounds(ctx, time.Second) {
				g, err := s.store.Generations.LatestGeneration(ctx)
				if err != nil || len(ended) > 0 {
					stop()
					return errors.Join(err, <-ended)
				}
				if g.HistoryUntil.Before(s.world.End.AddDate(0, 0, -1)) {
					break
				}
			}
			return wait.For(ctx, s.arrival/3)
		})
	})
	err = errors.Join(err, s.stopServing())
	s.server = nil
	return errors.Join(err, s.skipHistory(ctx))
}

// timeNewFacts follows one probe of each insert to the API, for as long as meanwhile runs.
func (s *testbed) timeNewFacts(ctx context.Context, work string, meanwhile func() error) error {
	var (
		mu     sync.Mutex
		delays []time.Duration
		group  errgroup.Group
	)
	arriving, stop := context.WithCancel(ctx)
	from := time.Now().Add(warmUp)
	follow := func(p fact.Probe) error {
		err := awaitVisible(ctx, s.target, p)
		mu.Lock()
		defer mu.Unlock()
		delays = append(delays, time.Since(p.At))
		return err
	}
	group.Go(func() error {
		return s.arrive(arriving, func(p fact.Probe) {
			if p.At.After(from) {
				group.Go(func() error { return follow(p) })
			}
		})
	})
	err := errors.Join(wait.For(ctx, warmUp), meanwhile())
	stop()
	if err := errors.Join(err, group.Wait()); err != nil {
		return err
	}
	if len(delays) == 0 {
		return errors.New("no probe arrived: raise --arrival")
	}
	slices.Sort(delays)
	s.results.state(fmt.Sprintf("%s, p99 of %d inserts", work, len(delays)), seconds, delays[len(delays)*99/100].Seconds())
	s.results.state("the median", seconds, delays[len(delays)/2].Seconds())
	return nil
}

// coresUsed is the CPU that a process and ClickHouse take from now on, over a span.
func (s *testbed) coresUsed(ctx context.Context, process program.Process, span time.Duration) (float64, error) {
	used := func() (time.Duration, error) {
		ours, err := process.CPU()
		engine, engineErr := s.engine.CPU()
		return ours + engine, errors.Join(err, engineErr)
	}
	before, err := used()
	if err := errors.Join(err, wait.For(ctx, span)); err != nil {
		return 0, err
	}
	after, err := used()
	return float64(after-before) / float64(span), err
}

func awaitVisible(ctx context.Context, target requests.Target, p fact.Probe) error {
	ctx, cancel := context.WithTimeout(ctx, giveUpAfter)
	defer cancel()
	address := target.URL + "/graphql?" + url.Values{"query": {fmt.Sprintf(`{entity(id:%q){availability{lastCheckedAt}}}`, p.Entity)}}.Encode()
	for range wait.Rounds(ctx, pollEvery) {
		if checked, err := lastChecked(ctx, address, target.Authorization()); err != nil || !checked.Before(p.At) {
			return err
		}
	}
	return fmt.Errorf("a probe of %s never showed: %w", p.Entity, ctx.Err())
}

func lastChecked(ctx context.Context, address, authorization string) (time.Time, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return time.Time{}, err
	}
	request.Header.Set("Authorization", authorization)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return time.Time{}, err
	}
	defer func() { _ = response.Body.Close() }()
	var reply struct {
		Errors []struct{ Message string }
		Data   struct {
			Entity struct {
				Availability struct{ LastCheckedAt time.Time }
			}
		}
	}
	if err = json.NewDecoder(response.Body).Decode(&reply); len(reply.Errors) > 0 {
		err = errors.New(reply.Errors[0].Message)
	}
	return reply.Data.Entity.Availability.LastCheckedAt, err
}
