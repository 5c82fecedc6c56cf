package discovery_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/ingesttest"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/curate/admission"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/market"
	"assay/internal/publish/rebalance"
	"assay/internal/sim/simprojects"
	"assay/internal/store/facts"
	"assay/internal/testkit/testenv"
	"assay/scoring"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

func TestFromCandidateToIndexEntry(t *testing.T) {
	const id = "github:acme/coder"
	h := ingesttest.New(t, true, signalstest.Repositories(signalstest.Agent(1, "Acme/Coder", 1000)))
	h.Advance(scoring.LastRebalance(h.Now()).Add(8 * day).Sub(h.Now())) // a Tuesday

	h.Sync("github")
	require.Nil(t, h.Entity(id), "a sighting alone is no entity")
	h.Sync("admission")
	require.Equal(t, candidate.Admitted, h.Verdicts()[id])
	require.Nil(t, h.Entity(id).Scorecard.Value)

	h.Sync("github-signals")
	log := rebalance.Log{Market: market.Market{Deriver: h.Deriver(), Clock: h.Env.Clock}}
	require.NoError(t, log.CatchUp(t.Context()))
	// Adoption 50 from the stars, Momentum 60 without a past, Community the mean of no forks and 7 contributors.
	require.InDelta(t, 0.4*50+0.1*60+0.3*30.277/2, *h.Entity(id).Scorecard.Value, 0.001)
	logged, err := h.Env.Store.Journal.Rebalances(t.Context(), fact.Earliest, h.Now())
	require.NoError(t, err)
	require.Empty(t, logged)

	h.Advance(8 * day) // down over Monday 03:00
	require.NoError(t, log.CatchUp(t.Context()))
	require.NoError(t, log.CatchUp(t.Context()))
	indexes, err := log.Indexes(t.Context(), h.Snapshot())
	require.NoError(t, err)
	members := map[string]int{}
	for _, index := range indexes {
		members[index.ID] = len(index.Members)
	}
	require.Equal(t, map[string]int{"TAPE-100": 1, "FM-50": 0, "CODE-25": 1, "WEB-25": 0, "OSS-50": 1, "MCP-25": 0}, members)
	logged, err = h.Env.Store.Journal.Rebalances(t.Context(), fact.Earliest, h.Now())
	require.NoError(t, err)
	require.Len(t, logged, len(indexes), "one rebalance of each index")
	require.Equal(t, scoring.LastRebalance(h.Now()), logged[0].At)
	require.Equal(t, []string{id}, logged[0].Came)
}

func TestEveryCollectedSignalGetsReadings(t *testing.T) {
	h := ingesttest.New(t, true, func(now time.Time) standin.Content {
		content := simprojects.Sample(now, now)
		content.Repositories, content.Models, content.Agents = content.Repositories[:3], content.Models[:4], content.Agents[:1]
		return content
	})
	h.ListServer("1", fact.Active, "github:sim-labs-2/sim-plover-mcp")
	h.Sync("pypi", "github", "npm", "arxiv", "hacker-news", "mcp-links", "epoch", "openrouter", "huggingface", "admission")
	require.NoError(t, facts.Listings.Insert(t.Context(), h.Env.Store.DB, simprojects.Links(h.Now())))
	h.Restart()
	h.Sync(slices.Sorted(maps.Keys(h.Jobs))...)
	require.Zero(t, h.World.Refused())

	collected := map[string]bool{"bluesky_mentions_7d": true} // its first reading takes a week, which its own test covers
	for e := range h.Snapshot().Select(row.Filter{}) {
		for name := range h.Signals(e.ID) {
			collected[name] = true
		}
	}
	for _, signal := range scoring.Signals() {
		require.Equal(t, signal.Refresh != scoring.Pushed, collected[signal.Name], signal.Name)
	}
	standings, err := h.Deriver().Standings(t.Context(), []fact.ID{"model:sim-vendor-1/sim-kestrel-3"}, h.Now())
	require.NoError(t, err)
	var benchmarks []string
	for _, standing := range standings["model:sim-vendor-1/sim-kestrel-3"] {
		benchmarks = append(benchmarks, standing.Benchmark)
	}
	require.Equal(t, []string{"aider_polyglot", "gpqa_diamond", "hle", "live_bench_2026_01_08", "lmarena_text", "scicode", "swe_bench_verified"}, benchmarks)
	require.Equal(t, candidate.Merged, h.Verdicts()["hf:sim-vendor-1/sim-kestrel-3"])
}

func TestARenamedRepositoryKeepsOneHistory(t *testing.T) {
	rename := func(h *ingesttest.Harness, from, to string) {
		h.World.Change(func(c *standin.Content) {
			c.Repositories[0].Name, c.Repositories[0].FormerNames = to, []string{from}
			c.Repositories[0].Stars += 50
		})
	}
	for _, noticedBy := range []string{"github", "github-signals"} {
		t.Run(noticedBy, func(t *testing.T) {
			h := ingesttest.New(t, true, signalstest.Repositories(signalstest.Agent(1, "acme/old", 100)))
			h.Sync("github", "admission", "github-signals")
			for week, names := range [][2]string{{"acme/old", "acme/new"}, {"acme/new", "acme/old"}} {
				h.Advance(7 * day)
				rename(h, names[0], names[1])
				h.Sync(noticedBy, "admission", "github-signals")

				all := row.Entities(slices.Collect(h.Snapshot().ByID(row.Filter{})))
				require.Len(t, all, 1)
				require.Equal(t, fact.ID("github:"+names[1]), all[0].ID)
				require.Equal(t, []fact.ID{fact.ID("github:" + names[0])}, all[0].Aliases)
				require.InDelta(t, 100+50*week, *all[0].Scorecard.Pillars[2].Contributions[0].Baseline, 0)
			}
			admitted, err := h.Env.Store.Catalog.Admissions(t.Context(), fact.Earliest, h.Now())
			require.NoError(t, err)
			require.Len(t, admitted, 1)
		})
	}
}

func TestWhatWasRemovedComesBack(t *testing.T) {
	const repo, model = "github:acme/coder", "model:acme/owl-1"
	h := ingesttest.New(t, true, signalstest.Repositories(signalstest.Agent(1, "acme/coder", 100)))
	offer := func(there bool) {
		h.Advance(day)
		h.World.Change(func(c *standin.Content) {
			c.Repositories[0].Removed, c.Models = !there, []standin.Model{{ID: "acme/lasting"}}
			if there {
				c.Models = append(c.Models, standin.Model{ID: "acme/owl-1"})
			}
		})
		h.Sync("github-signals", "github-lookup", "admission", "openrouter")
	}
	h.Sync("github", "admission")
	offer(true)
	first := h.Entity(repo).FirstSeenAt

	offer(false)
	require.Nil(t, h.Entity(repo))
	require.Equal(t, fact.Deprecated, h.Entity(model).Status)
	require.InDelta(t, 100, h.Signals(repo)["github_stars"], 0)

	offer(true)
	require.Equal(t, first, h.Entity(repo).FirstSeenAt)
	require.Equal(t, fact.Active, h.Entity(model).Status)
}

func TestAPackageThatGainsARepositoryStaysOneEntity(t *testing.T) {
	h := ingesttest.New(t, true, func(now time.Time) standin.Content {
		return standin.Content{
			Repositories: []standin.Repository{{ID: 1, Name: "acme/belt", Homepage: "https://huggingface.co/acme/Belt-7B"}},
			NPM: []standin.Package{{
				Name: "@acme/belt", Keywords: []string{"agentic"}, Dependencies: []string{"openai"}, Downloads: 70, ReleasedAt: now,
			}},
		}
	})
	h.Sync("npm", "admission", "npm-downloads")
	require.NotNil(t, h.Entity("npm:@acme/belt"))

	h.World.Change(func(c *standin.Content) { c.NPM[0].Repository = "acme/belt" })
	h.Sync("npm", "admission", "github-signals", "admission")
	e := h.Entity("npm:@acme/belt")
	require.Equal(t, fact.ID("github:acme/belt"), e.ID)
	require.ElementsMatch(t, []fact.ID{"npm:@acme/belt", "hf:acme/belt-7b"}, e.Project.Links)
	require.InDelta(t, 70, h.Signals(e.ID)["npm_weekly"], 0)
}

func TestAnMCPListingLinksToItsRepository(t *testing.T) {
	const id = "github:acme/tools"
	h := ingesttest.New(t, true, signalstest.Repositories(
		standin.Repository{ID: 1, Name: "acme/tools", Description: "For Claude"}, signalstest.Agent(2, "acme/other", 100)))
	h.ListServer("1", fact.Active, id, "npm:tools")
	h.Sync("github", "mcp-links", "admission")
	require.Equal(t, candidate.Waiting, h.Verdicts()[id])

	h.Sync("github-lookup", "admission", "mcp-links")
	require.Equal(t, []string{candidate.MCPServerTag}, h.Entity(id).Tags)
	require.Equal(t, []fact.ID{"mcp:io.acme/tools", "npm:tools"}, h.Entity(id).Project.Links)
	require.Equal(t, map[string]float64{"mcp_registry_listed": 1}, h.Signals(id))
	require.Empty(t, h.Signals("github:acme/other"))

	h.ListServer("1", fact.Deleted, id)
	h.Sync("mcp-links", "admission")
	require.Empty(t, h.Entity(id).Tags)
	require.Equal(t, map[string]float64{"mcp_registry_listed": 0}, h.Signals(id))
}

func TestReviewAndNewFactsChangeAVerdict(t *testing.T) {
	unsure := func(id int64, name string) standin.Repository {
		return standin.Repository{ID: id, Name: name, Topics: []string{"llm"}, Stars: 20}
	}
	archived := signalstest.Agent(3, "acme/archived", 900)
	archived.Archived = true
	h := ingesttest.New(t, true, signalstest.Repositories(unsure(1, "acme/one"), unsure(2, "acme/two"), archived))
	h.Sync("github", "admission")
	require.Equal(t, map[fact.ID]candidate.Verdict{
		"github:acme/one": candidate.Pending, "github:acme/two": candidate.Pending, "github:acme/archived": candidate.Rejected,
	}, h.Verdicts())
	require.Zero(t, h.Try("admission").Read, "nothing changed, so nothing is judged again")

	h.World.Change(func(c *standin.Content) { c.Repositories[1].Stars = 50 })
	h.Sync("github", "admission")
	require.NotNil(t, h.Entity("github:acme/two"))

	for _, admit := range []bool{true, false, true} {
		h.Advance(time.Second)
		_, err := admission.Review(t.Context(), h.Env.Store, candidate.Review{Candidate: "github:acme/one", At: h.Now(), Admit: admit})
		require.NoError(t, err)
		h.Sync("admission")
		require.Equal(t, admit, h.Entity("github:acme/one") != nil)
	}
	_, err := admission.Review(t.Context(), h.Env.Store, candidate.Review{Candidate: "github:acme/none", At: h.Now()})
	require.ErrorIs(t, err, admission.ErrNotReviewable)
}

func TestAListingIsDatedByWhenTheRegistryWasRead(t *testing.T) {
	const id = "github:acme/r01"
	h := ingesttest.New(t, true, signalstest.Repositories())
	h.ListServer("1", fact.Active, id)
	h.Advance(60 * day)
	h.Track(1)
	h.Sync("mcp-links")
	require.NotContains(t, h.Signals(id), "mcp_registry_listed", "an old copy says nothing of today")

	read := fact.SourceRun{Source: string(fact.SourceMCPRegistry), StartedAt: h.Now(), Watermark: fact.Moment(h.Now())}
	require.NoError(t, h.Env.Store.Journal.LogRun(t.Context(), read))
	h.Sync("mcp-links")
	require.InDelta(t, 1, h.Signals(id)["mcp_registry_listed"], 0)

	h.Advance(60 * day)
	h.Sync("mcp-links")
	require.NotContains(t, h.Signals(id), "mcp_registry_listed")
}
