package main

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"assay/bench/internal/world"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/refresh"
	"assay/internal/platform/wait"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

const (
	// loadRows is the size of one insert of the history.
	loadRows = 1 << 20
	// The prober stores its results once a second.
	storingDelay = time.Second
)

// write stores facts through the product's batch writer.
func write[T any](ctx context.Context, s *store.Store, table facts.Table[T], rows iter.Seq[T]) error {
	writer := clickhouse.NewWriter(ctx, clickhouse.WriterOptions{}, func(ctx context.Context, batch []T) error { return table.Insert(ctx, s.DB, batch) })
	for row := range rows {
		if writer.Add(row) != nil {
			break
		}
	}
	return writer.Close()
}

// loadWorld leaves the database as an installation that had run for the world's 30 days would have it.
func (s *testbed) loadWorld(ctx context.Context) error {
	if err := errors.Join(loadCatalogue(ctx, s.store, s.world), loadProbes(ctx, s.conn, s.world)); err != nil {
		return err
	}
	if err := errors.Join(s.mergeFinished(ctx, "probe_facts"), s.mergeFinished(ctx, "reading_facts")); err != nil {
		return err
	}
	if err := wait.For(ctx, time.Until(s.world.End.Add(10*time.Second))); err != nil { // until the last probe has arrived
		return err
	}
	if err := refresh.NewRefresher(derive.Deriver{Store: s.store}, clockwork.NewRealClock()).Refresh(ctx); err != nil {
		return err
	}
	if err := s.mergeFinished(ctx, "probe_weeks"); err != nil {
		return err
	}
	return s.skipHistory(ctx)
}

// skipHistory has the score history and the change feed start from the last generation, with no month to catch up on.
func (s *testbed) skipHistory(ctx context.Context) error {
	g, err := s.store.Generations.LatestGeneration(ctx)
	if err != nil {
		return err
	}
	g.Number, g.HistoryUntil = g.Number+1, g.At
	return errors.Join(s.store.Generations.Publish(ctx, g), s.store.Journal.SaveChangeCheckpoint(ctx, g.Watermark))
}

// mergeFinished does what ClickHouse would have done an hour after the last write to each partition but the newest.
func (d *database) mergeFinished(ctx context.Context, table string) error {
	var partitions []string
	err := d.conn.QueryRow(ctx, `SELECT arrayPopBack(arraySort(groupUniqArray(partition_id))) FROM system.parts
		WHERE active AND database = currentDatabase() AND table = ?`, table).Scan(&partitions)
	for i := 0; i < len(partitions) && err == nil; i++ {
		err = d.conn.Exec(ctx, `OPTIMIZE TABLE `+table+` PARTITION ID ? FINAL SETTINGS optimize_skip_merged_partitions = 1`, partitions[i])
	}
	return err
}

func loadCatalogue(ctx context.Context, s *store.Store, w *world.World) error {
	return errors.Join(
		write(ctx, s, facts.Listings, w.Listings()), write(ctx, s, facts.Schedules, w.Schedules()),
		write(ctx, s, facts.Terms, w.Terms()), write(ctx, s, facts.Readings, w.Readings()),
	)
}

// loadProbes stores the history as if each probe had arrived when it was made. One import's rows would share
// their time of arrival, and so take less disk than a real history does.
func loadProbes(ctx context.Context, conn driver.Conn, w *world.World) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2)
	var blocks []probeColumns
	block, random := probeColumns{}, rand.New(rand.NewPCG(1, 1))
	send := func() {
		full := slices.Concat(blocks, []probeColumns{block})
		group.Go(func() error { return insert(ctx, conn, full...) })
		blocks, block = nil, probeColumns{}
	}
	const days = 6 // at a time, which spares ClickHouse most of the merging
	for day := 0; day < world.Days && ctx.Err() == nil; day += days {
		for p := range w.Probes(day, days) {
			if len(block.at) == blockRows && len(blocks)+1 == loadRows/blockRows {
				send()
			} else if len(block.at) == blockRows {
				blocks, block = append(blocks, block), probeColumns{}
			}
			block.add(p)
			storedAt := p.At.Add(latencyOf(p) + time.Duration(random.Int64N(int64(storingDelay))))
			block.seniority = append(block.seniority, -storedAt.UnixMilli())
		}
	}
	send()
	return group.Wait()
}

func latencyOf(p fact.Probe) time.Duration {
	if p.LatencyMs == nil {
		return 0
	}
	return time.Duration(*p.LatencyMs) * time.Millisecond
}
