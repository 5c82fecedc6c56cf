package main

import (
	"context"
	"fmt"

	"github.com/jonboulle/clockwork"

	"assay/internal/derive"
	"assay/internal/snapshot"
)

func (s *stand) newRefresher() *derive.Refresher {
	return derive.NewRefresher(derive.Deriver{Store: s.store}, clockwork.NewRealClock())
}

// measureSnapshot times all that the hourly base takes: deriving every entity, storing it, and loading it into memory.
func (s *stand) measureSnapshot(ctx context.Context) error {
	ours := func() error {
		source := snapshot.NewSource(derive.Deriver{Store: s.store}, clockwork.NewRealClock())
		if err := s.newRefresher().Refresh(ctx); err != nil {
			return err
		}
		if err := source.Load(ctx); err != nil {
			return err
		}
		return s.checkSnapshot(source)
	}
	baseline := func() error {
		return s.conn.Exec(ctx, `
			SELECT entity_hash, countIf(passed), countIf(NOT passed), quantilesExact(0.5, 0.95)(latency_ms)
			FROM probe_facts FINAL WHERE at > now() - INTERVAL 30 DAY AND at <= now() GROUP BY entity_hash FORMAT Null`)
	}
	times, err := s.race(ctx, nil, ours, baseline)
	if err == nil {
		s.results.snapshot = times[0]
		s.results.compare("a full new snapshot", seconds, times[0].Seconds(), times[1].Seconds(), atMost(2))
	}
	return err
}

func (s *stand) checkSnapshot(source *snapshot.Source) error {
	current, err := source.Current()
	if err != nil {
		return err
	}
	rated := 0
	for e := range current.All() {
		if e.Window != nil && e.Window.PassRate != nil || e.Scorecard != nil && e.Scorecard.Value != nil {
			rated++
		}
	}
	if want := len(s.world.Services) + len(s.world.Scored); rated != want {
		return fmt.Errorf("%d of %d entities have a pass rate or a score", rated, want)
	}
	return nil
}
