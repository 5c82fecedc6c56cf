package refresh_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/refresh"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestWindowsPreparedAheadOfTheHourGiveWhatComputingAfreshDoes(t *testing.T) {
	t.Parallel()
	m := &mischief{world: newWorld(t, storetest.New(t)), r: rand.New(rand.NewPCG(4, 4))}
	m.clock.Advance(time.Date(2027, time.January, 31, 22, 59, 57, 0, time.UTC).Sub(noon)) // the second hour ends a day, a week and a month
	m.act(0)
	several(m, facts.Schedules, 40, func() fact.Schedule {
		return fact.Schedule{Entity: m.service(), At: m.when(), Interval: pick(m.r, fact.Hourly, fact.Hourly, fact.Daily, fact.Weekly, fact.Monthly)}
	})
	for hour := range 2 {
		m.refresh()
		require.Positive(t, m.refresher.StagedWindows())
		// These come too late for what was prepared.
		several(m, facts.Probes, 4, func() fact.Probe { return fact.Probe{Entity: m.service(), At: m.clock.Now(), Passed: true} })
		m.clock.Advance(time.Second)
		m.requireAsAfresh(fmt.Sprint("before hour ", hour), m.refresh())
		m.clock.Advance(3 * time.Second)
		m.requireAsAfresh(fmt.Sprint("after hour ", hour), m.refresh())
		m.clock.Advance(time.Hour - 4*time.Second)
	}
}

func TestARebuildIsDoneByTheRunningRefresherAndMendsWithoutANewOrigin(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.New(t))
	s := w.deriver.Store
	storetest.Insert(t, s, facts.Probes, fact.Probe{Entity: "mcp:a", At: noon, Passed: true})
	storetest.Insert(t, s, facts.Readings, fact.Reading{Entity: "app:b", At: noon.Add(-2 * day), Signal: "github_stars", Value: 50})
	worker := refresh.Worker{Deriver: w.deriver, Redis: testenv.Redis(t), Clock: w.clock, Log: zerolog.Nop()}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { worker.Run(ctx) })
	require.NoError(t, worker.AwaitCurrent(ctx))

	damaged := w.latest()
	damaged.Number = damaged.Base + 1
	storetest.Insert(t, s, facts.Probes, fact.Probe{Entity: "mcp:c", At: noon})
	require.NoError(t, worker.AwaitCurrent(ctx))
	require.NoError(t, s.Generations.WriteEntities(ctx, damaged, []*entity.Entity{
		{ID: "mcp:a", Kind: fact.MCPServer, Name: "damaged", FirstSeenAt: noon, Window: &entity.Window{}},
		{ID: "mcp:without-facts", Kind: fact.MCPServer, FirstSeenAt: noon, Window: &entity.Window{}},
	}))
	require.Equal(t, "damaged", load(t, w.snapshots).Entity("mcp:a").Name)

	require.NoError(t, s.DB.Exec(ctx, clickhouse.Query{SQL: `TRUNCATE TABLE recorded_scores`}))
	require.NoError(t, worker.Rebuild(ctx))
	w.requireAsAfresh("rebuilt", load(t, w.snapshots))
	require.Equal(t, damaged.Origin, w.latest().Origin)
	var recorded uint64
	require.NoError(t, s.DB.ScanOne(ctx, clickhouse.Query{SQL: `SELECT uniqExact(at) FROM recorded_scores WHERE toHour(at) = 0`}, &recorded))
	require.EqualValues(t, 2, recorded)
}
