package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"assay/internal/figures/derive"
	"assay/internal/figures/refresh"
	"assay/internal/figures/snapshot"
)

// manualReader is a Source that the benchmark loads itself, at the moment when `serve` would.
type manualReader struct {
	*snapshot.Loader
	published chan struct{}
}

func (r manualReader) Wake() { r.published <- struct{}{} }

// measureSnapshot times the ways to a base, each from the refresher's start to the snapshot in memory.
func (s *testbed) measureSnapshot(ctx context.Context) error {
	hour := s.world.End.Truncate(time.Hour).Add(time.Hour) // the next, since a base is of the present
	var (
		deriver    = derive.Deriver{Store: s.store}
		clock      *clockwork.FakeClock
		refresher  *refresh.Refresher
		reader     = manualReader{published: make(chan struct{})}
		refreshing errgroup.Group // which goes on to drop the oldest base
	)
	refreshAndLoad := func() error {
		ended := make(chan struct{})
		refreshing.Go(func() error {
			defer close(ended)
			return refresher.Refresh(ctx)
		})
		select {
		case <-reader.published:
			return reader.Load(ctx)
		case <-ended:
			return errors.Join(refreshing.Wait(), errors.New("nothing was published"))
		}
	}
	check := func() error {
		if err := refreshing.Wait(); err != nil || clock == nil {
			return err
		}
		return s.checkSnapshot(reader.Loader, clock.Now())
	}
	fromNothing := func() error {
		clock = clockwork.NewFakeClockAt(hour.Add(-time.Millisecond))
		reader.Loader = snapshot.NewLoader(deriver, clock)
		refresher = refresh.NewRefresher(deriver, clock).ReadBy(reader)
		return refreshAndLoad()
	}
	hourly := func() error {
		clock.Advance(time.Millisecond)
		return refreshAndLoad()
	}
	baseline := func() error {
		return s.conn.Exec(ctx, `
			SELECT entity_hash, countIf(passed), countIf(NOT passed), quantilesExact(0.5, 0.95)(latency_ms) FROM probe_facts FINAL
			WHERE at > {t:DateTime64(3, 'UTC')} - INTERVAL 30 DAY AND at <= {t:DateTime64(3, 'UTC')}
			GROUP BY entity_hash FORMAT Null`, clickhouse.Named("t", hour))
	}
	times, err := s.timeInTurn(ctx, check, fromNothing, hourly, baseline)
	if err == nil {
		s.results.compare("a full new snapshot, hourly", seconds, times[1].Seconds(), times[2].Seconds())
		s.results.compare("a full new snapshot, from nothing", seconds, times[0].Seconds(), times[2].Seconds())
	}
	return err
}

func (s *testbed) checkSnapshot(source *snapshot.Loader, at time.Time) error {
	current, err := source.Current()
	if err != nil {
		return err
	}
	if !current.At.Equal(at) {
		return fmt.Errorf("the snapshot is of %s, not %s", current.At, at)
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
