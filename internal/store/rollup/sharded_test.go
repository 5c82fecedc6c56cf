package rollup

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	chdriver "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/dbtest"
	"assay/internal/testkit/testenv"
)

func TestWindowsAreComputedOnTheShards(t *testing.T) {
	const services, hours = 2000, 100
	engines := testenv.NewCluster(t)
	open := func(dsn string) *clickhouse.DB {
		s, err := clickhouse.Open(t.Context(), dsn)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, s.Close()) })
		return s
	}
	s, second := open(clickhouse.OnCluster(engines.DSN(t, 0, "sharded"), testenv.ClusterName)), open(clickhouse.OnCluster(engines.DSN(t, 1, "sharded"), testenv.ClusterName))
	var ids []fact.ID
	var probes []fact.Probe
	for i := range services {
		ids = append(ids, fact.ID(fmt.Sprint("service:s", i)))
		for hour := range hours {
			probes = append(probes, fact.Probe{Entity: ids[i], At: dbtest.Midday.Add(-time.Duration(hour) * time.Hour), Passed: true})
		}
	}
	require.NoError(t, facts.Probes.Insert(t.Context(), s, probes))
	require.NoError(t, New(s).RollUpAllProbes(t.Context()))

	var read atomic.Uint64
	counting := chdriver.Context(t.Context(), chdriver.WithProgress(func(p *chdriver.Progress) { read.Add(p.Rows) }))
	windows, err := New(s).Windows(counting, ids[:4], dbtest.Midday)
	require.NoError(t, err)
	require.Len(t, windows, 4)
	require.EqualValues(t, hours, windows[ids[3]].Passed)
	require.NotZero(t, read.Load())
	require.Less(t, read.Load(), uint64(services*hours/5), "only the scope is read")

	sentSoFar := func() (bytes uint64) {
		require.NoError(t, second.ScanOne(t.Context(), clickhouse.Query{SQL: `SELECT value FROM system.events WHERE event = 'NetworkSendBytes'`}, &bytes))
		return bytes
	}
	// As an analyst asks, through the Distributed tables. Compression would hide how much is sent.
	sent := func(sql string) uint64 {
		q, before := clickhouse.Query{SQL: sql + ` SETTINGS network_compression_method = 'NONE', distributed_product_mode = 'deny'`, Args: clickhouse.Args{"t": dbtest.Midday}}, sentSoFar()
		require.NoError(t, s.Each(t.Context(), q, func(driver.Rows) error { return nil }))
		return sentSoFar() - before
	}
	raw, summed := sent(`SELECT entity_hash, at, passed, latency_ms FROM probes_in_force`), sent(`SELECT * FROM windows_as_of(t = {t:DateTime64(3, 'UTC')})`)
	require.Less(t, summed, raw/3)

	t.Run("removing probes changes no answer", func(t *testing.T) {
		require.NoError(t, s.OnShards(t.Context(), func(ctx context.Context, shard *clickhouse.DB) error {
			return shard.Exec(ctx, clickhouse.Query{SQL: `TRUNCATE TABLE probe_facts`})
		}))
		requireRemovalChangesNoAnswer(t, s)
	})
}
