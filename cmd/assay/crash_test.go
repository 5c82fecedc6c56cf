package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/internal/platform/embedded"
	"assay/internal/store/clickhouse"
)

const batchRows = 200

// loader pushes numbered batches without pause. It sends one again only if it was not acknowledged.
type loader struct {
	kind, header string
	row          func(entity, batch int, at string) string
	acknowledged atomic.Int64
}

func (l *loader) run(t *testing.T, base *atomic.Pointer[string], key string, finish *atomic.Bool) {
	start := time.Now().UTC().Truncate(time.Hour).Add(-47 * time.Hour)
	for batch := 0; !finish.Load(); batch++ {
		// Out of order, so that facts come late for days that were rolled up.
		at := start.Add(time.Duration(batch%20)*time.Hour + time.Duration(batch)*time.Millisecond).Format(time.RFC3339Nano)
		var rows strings.Builder
		for entity := range batchRows {
			rows.WriteString(l.row(entity, batch, at) + "\n")
		}
		for {
			if status, _ := post(t, *base.Load()+"/ingest/"+l.kind, key, strings.NewReader(l.header+"\n"+rows.String())); status == http.StatusOK {
				break
			}
			if t.Context().Err() != nil {
				return
			}
			time.Sleep(20 * time.Millisecond)
		}
		l.acknowledged.Add(1)
	}
}

// killEmbedded kills a server of this program's data directory; for Redis that is the wrapper's child, if it has one.
func (p *program) killEmbedded(server string) {
	text, err := os.ReadFile(embedded.PIDFile(p.dir, server))
	require.NoError(p.t, err)
	lists, _ := filepath.Glob("/proc/" + string(text) + "/task/*/children")
	victim := string(text)
	for _, list := range lists {
		if children, _ := os.ReadFile(filepath.Clean(list)); server == "redis" {
			victim = cmp.Or(strings.TrimSpace(string(children)), victim)
		}
	}
	pid, err := strconv.Atoi(victim)
	require.NoError(p.t, err)
	require.NoError(p.t, syscall.Kill(pid, syscall.SIGKILL))
}

// CRASH_ROUNDS=20 gives the long run.
func TestKillingAnyProcessLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("CRASH_ROUNDS"), "2"))
	require.NoError(t, err)
	p := newProgram(t)
	s := p.serve("serve")
	key := p.key("admin")
	probes := &loader{kind: "probes", header: "entity,at,passed,latency_ms", row: func(entity, batch int, at string) string {
		return fmt.Sprintf("service:s%d,%s,%t,%d", entity, at, (entity+batch)%7 != 0, batch%500)
	}}
	signals := &loader{kind: "signals", header: "entity,at,signal,value", row: func(entity, batch int, at string) string {
		return fmt.Sprintf("app:a%d,%s,github_stars,%d", entity, at, entity*10+batch)
	}}
	var base atomic.Pointer[string]
	var finish atomic.Bool
	var loading sync.WaitGroup
	t.Cleanup(loading.Wait)
	base.Store(&s.base)
	loading.Go(func() { probes.run(t, &base, key, &finish) })
	loading.Go(func() { signals.run(t, &base, key, &finish) })
	inMidIngestion := func() {
		before := probes.acknowledged.Load()
		waitFor(t, "pushes to be acknowledged", func() bool { return probes.acknowledged.Load() > before+1 })
		time.Sleep(rand.N(time.Second)) //nolint:gosec // so that the refresher is caught at any step
	}
	for range rounds {
		inMidIngestion()
		p.killEmbedded("clickhouse")
		inMidIngestion()
		p.killEmbedded("redis")
		inMidIngestion()
		require.NoError(t, s.process.Process.Kill())
		s = p.serve("serve")
		base.Store(&s.base)
	}
	inMidIngestion()
	finish.Store(true)
	loading.Wait()

	servers, err := embedded.Attach(t.Context(), embedded.Options{Dir: p.dir, ClickHouse: true, Redis: true, AnalystViews: clickhouse.AnalystViews(), Log: zerolog.Nop()})
	require.NoError(t, err)
	defer servers.Close()
	s.stop(t)
	t.Logf("%d batches of probes and %d of readings", probes.acknowledged.Load(), signals.acknowledged.Load())
	require.Equal(t, fmt.Sprintf("%d\t%[1]d\t%[1]d\t%d\t%[2]d\n", probes.acknowledged.Load()*batchRows, signals.acknowledged.Load()*batchRows),
		p.run("sql", `SELECT (SELECT count() FROM probes), (SELECT uniqExact(entity, at) FROM probes), (SELECT sum(passed + failed) FROM windows),
			(SELECT count() FROM readings), (SELECT uniqExact(entity, at) FROM readings)`))

	p.run("sql", "SELECT count() FROM score_history") // which completes it
	conn, tables := connect(t, servers.ClickHouseDSN), []string{
		"probe_weeks FINAL", "recorded_scores FINAL WHERE at < '" + strings.TrimSuffix(wholeHoursAgo(2), "Z") + "'",
		"derived_windows WHERE base = (SELECT base FROM current_generation) ORDER BY generation DESC LIMIT 1 BY entity_hash",
		"derived_scores WHERE base = (SELECT base FROM current_generation) ORDER BY generation DESC LIMIT 1 BY entity_hash",
	}
	survived := map[string]string{}
	for _, table := range tables {
		survived[table] = dump(t, conn, table)
		require.NotEqual(t, "[]", survived[table], table)
	}
	p.run("rebuild")
	for _, table := range tables {
		rebuilt := dump(t, conn, table)
		require.True(t, survived[table] == rebuilt, "%s was\n%.600s\nand is rebuilt as\n%.600s", table, survived[table], rebuilt) //nolint:testifylint // a diff would take minutes
	}
}
