// Package ingesttest runs discovery, the collectors and the leaderboards against the stand-ins, into a real store.
// The test's package needs a TestMain that calls testenv.Main.
package ingesttest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/discovery"
	"assay/ingest/models"
	"assay/ingest/signals"
	"assay/ingest/signals/collectors"
	"assay/ingest/signals/signalstest"
	"assay/ingest/source"
	"assay/ingest/standin"
	"assay/internal/domain/candidate"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
	"assay/internal/store/catalog"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

// Harness adds a store and the sources to the stand-ins.
type Harness struct {
	*signalstest.Harness
	Jobs map[string]source.Job
}

// New starts every stand-in, and makes the test parallel.
func New(t *testing.T, withToken bool, content func(now time.Time) standin.Content) *Harness {
	all := signals.Upstream{Collectors: collectors.All, StandIn: func(world *standin.World) {
		collectors.AddStandIns(world)
		models.AddStandIns(world)
	}}
	h := &Harness{Harness: signalstest.New(t, all, withToken, content)}
	h.Env.Store = storetest.New(t)
	h.Restart()
	return h
}

// Restart forgets all that the process holds in memory.
func (h *Harness) Restart() {
	targets := signals.NewTargetList(h.Env, h.Deriver())
	h.Jobs = map[string]source.Job{}
	for _, job := range slices.Concat(discovery.Jobs(h.Env, targets), discovery.LocalJobs(h.Env, targets), models.Jobs(h.Env, targets)) {
		h.Jobs[job.Name] = job
	}
	for _, collector := range collectors.All(h.Env) {
		h.Jobs[collector.Name] = collector.Job(h.Env, targets)
	}
}

// Try runs a source once.
func (h *Harness) Try(name string) fact.SourceRun {
	h.Advance(time.Second)
	require.Contains(h.T, h.Jobs, name)
	run, _ := h.Env.Run(h.T.Context(), h.Jobs[name])
	return run
}

// Sync runs each source once, and requires that its pass completes.
func (h *Harness) Sync(names ...string) {
	h.T.Helper()
	for _, name := range names {
		run := h.Try(name)
		require.Equal(h.T, fact.RunComplete, run.Outcome, "%s: %s", name, run.Problem)
	}
}

func (h *Harness) Deriver() derive.Deriver { return derive.Deriver{Store: h.Env.Store} }

func (h *Harness) Snapshot() *snapshot.Snapshot {
	b, now := snapshot.NewBuilder(), fact.Moment(h.Now())
	require.NoError(h.T, h.Deriver().Scored(h.T.Context(), now, b.Emit))
	return b.Snapshot(now, 0)
}

func (h *Harness) Entity(id fact.ID) *entity.Entity { return h.Snapshot().Entity(id) }

// Signals gives the newest reading of each signal.
func (h *Harness) Signals(id fact.ID) map[string]float64 {
	now := fact.Moment(h.Now())
	scorer, err := h.Deriver().Scorer(h.T.Context(), []fact.ID{id}, now, []time.Time{now})
	require.NoError(h.T, err)
	values := map[string]float64{}
	for name, series := range scorer.Readings(id) {
		values[name] = series[len(series)-1].Value
	}
	return values
}

func (h *Harness) Verdicts() map[fact.ID]candidate.Verdict {
	judgements, err := h.Env.Store.Catalog.Judgements(h.T.Context(), catalog.CandidateFilter{AsOf: h.Now()})
	require.NoError(h.T, err)
	verdicts := map[fact.ID]candidate.Verdict{}
	for _, j := range judgements {
		verdicts[j.Candidate] = j.Verdict
	}
	return verdicts
}

// Failing gives the targets that the stored log shows as set aside.
func (h *Harness) Failing(name string) (targets []string) {
	runs, err := h.Env.Store.Journal.SourceRuns(h.T.Context(), name, 1)
	require.NoError(h.T, err)
	for _, failing := range runs[0].Failing {
		targets = append(targets, failing.Target)
	}
	return targets
}

// Track makes entities of the world's repositories, the first with the best score.
func (h *Harness) Track(count int) {
	var readings []fact.Reading
	h.World.Change(func(c *standin.Content) {
		for i := range count {
			c.Repositories = append(c.Repositories, signalstest.Agent(int64(i+1), fmt.Sprintf("acme/r%02d", count-i), 1000-10*i))
			readings = append(readings, fact.Reading{
				Entity: fact.ID("github:" + c.Repositories[i].Name), At: h.Now(), Signal: "github_stars", Value: float64(1000 - 10*i),
			})
		}
	})
	require.NoError(h.T, facts.Readings.Insert(h.T.Context(), h.Env.Store.DB, readings))
}

func (h *Harness) ListServer(version string, status fact.Status, links ...fact.ID) {
	listing := fact.Listing{Entity: "mcp:io.acme/tools", At: h.Now(), Source: fact.SourceMCPRegistry, RecordID: version, Status: status}
	listing.Details.Links = links
	require.NoError(h.T, facts.Listings.Insert(h.T.Context(), h.Env.Store.DB, []fact.Listing{listing}))
}
