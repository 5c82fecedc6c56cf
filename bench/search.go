package main

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"assay/bench/internal/requests"
	"assay/bench/internal/searching"
	"assay/bench/internal/world"
	"assay/internal/domain/fact"
	"assay/internal/platform/wait"
	"assay/internal/store/facts"
)

// measureIndex times the search index beside bleve's.
func (s *testbed) measureIndex(ctx context.Context) error {
	job := searching.Job{Entities: searching.Entities(s.world), Queries: world.Queries(), Rounds: s.rounds, Length: s.load}
	ours, err := job.Assay()
	if err != nil {
		return err
	}
	baseline, err := job.Bleve(ctx)
	if err != nil {
		return err
	}
	s.results.compare("search, within the process", perSecond("searches"), ours.PerSecond, baseline)
	s.results.state("its p99", milliseconds, ours.P99.Seconds()*1000)
	s.results.state("indexing every entity", seconds, ours.Indexing.Seconds())
	return nil
}

func (s *testbed) measureSearch(ctx context.Context) error {
	return s.whileArriving(ctx, func(target requests.Target) error {
		best, err := s.loadInTurn(ctx, loading{target, requests.Searches(world.Queries())})
		if err != nil {
			return err
		}
		s.results.state("search over HTTP, none reused", perSecond("requests"), best[0].PerSecond)
		s.results.state("its p99 at 16 connections", milliseconds, best[0].P99.Seconds()*1000)
		return s.checkFindable(ctx, target)
	})
}

// checkFindable fails if any reply shows a new listing and does not find it. It retracts the listing, which other parts would count.
func (s *testbed) checkFindable(ctx context.Context, target requests.Target) (err error) {
	word := strings.ToLower(rand.Text())
	listings := []fact.Listing{{Entity: fact.ID("app:" + word), At: time.Now(), Source: fact.SourceImport}}
	if err := facts.Listings.Insert(ctx, s.store.DB, listings); err != nil {
		return err
	}
	defer func() {
		_, failed := facts.Listings.Correct(ctx, s.store.DB, listings, fact.Amendment{Retract: true, Reason: "it was the benchmark's"})
		err = errors.Join(err, failed)
	}()
	for range wait.Rounds(ctx, 10*time.Millisecond) {
		shown, found, err := requests.Findable(ctx, target, listings[0].Entity, word)
		if err == nil && shown && !found {
			err = errors.New("a new listing is shown, and a search does not find it")
		}
		if err != nil || shown {
			return err
		}
	}
	return ctx.Err()
}
