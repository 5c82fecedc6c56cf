package discovery

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/curate/admission"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/publish/rebalance"
	"assay/internal/sim/simprojects"
	"assay/internal/store/facts"
	"assay/scoring"
)


func TestFromCandidateToIndexEntry(t *testing.T) {
	const id = "github:acme/coder"
	h := newHarness(t, true, repositories(agent(1, "Acme/Coder", 1000)))
	h.pass(scoring.LastRebalance(h.now()).Add(8 * day).Sub(h.now())) // a Tuesday

	h.sync("github")
	require.Nil(t, h.entity(id), "a sighting alone is no entity")
	h.sync("admission")
	require.Equal(t, candidate.Admitted, h.verdicts()[id])
	require.Nil(t, h.entity(id).Scorecard.Value)

	h.sync("github-signals")
	log := rebalance.Log{Market: market.Market{Deriver: h.deriver(), Clock: h.env.Clock}}
		require.NoError(t, market.Market{Deriver: h.deriver(), Clock: h.env.Clock}.CatchUp(t.Context()))
	}
	require.NoError(t, log.CatchUp(t.Context()))
	// Adoption 50 from the stars, Momentum 60 without a past, Community the mean of no forks and 7 contributors.
	require.InDelta(t, 0.4*50+0.1*60+0.3*30.277/2, *h.entity(id).Scorecard.Value, 0.001)
	logged, err := h.env.Store.Journal.Rebalances(t.Context(), fact.Earliest, h.now())
	require.NoError(t, err)
	require.Empty(t, logged)

	h.pass(8 * day) // down over Monday 03:00
	require.NoError(t, log.CatchUp(t.Context()))
	require.NoError(t, log.CatchUp(t.Context()))
	indexes, err := log.Indexes(t.Context(), h.snapshot())
	require.NoError(t, err)
	members := map[string]int{}
	for _, index := range indexes {
		members[index.ID] = len(index.Members)
	}
	require.Equal(t, map[string]int{"TAPE-100": 1, "FM-50": 0, "CODE-25": 1, "WEB-25": 0, "OSS-50": 1, "MCP-25": 0}, members)
	logged, err = h.env.Store.Journal.Rebalances(t.Context(), fact.Earliest, h.now())
	require.NoError(t, err)
	require.Len(t, logged, len(indexes), "one rebalance of each index")
	require.Equal(t, scoring.LastRebalance(h.now()), logged[0].At)
	require.Equal(t, []string{id}, logged[0].Came)
}

func (h *harness) listServer(version string, status fact.Status, links ...fact.ID) {
	listing := fact.Listing{Entity: "mcp:io.acme/tools", At: h.now(), Source: fact.SourceMCPRegistry, RecordID: version, Status: status}
	listing.Details.Links = links
	require.NoError(h.t, facts.Listings.Insert(h.t.Context(), h.env.Store.DB, []fact.Listing{listing}))
}

func TestEveryCollectedSignalGetsReadings(t *testing.T) {
	h := newHarness(t, true, func(now time.Time) simprojects.Content {
		content := simprojects.Sample(now, now)
		content.Repositories, content.Models = content.Repositories[:3], content.Models[:4]
		return content
	})
	h.listServer("1", fact.Active, "github:sim-labs-2/sim-plover-mcp")
	h.sync("pypi", "github", "npm", "arxiv", "hacker-news", "mcp-links", "epoch", "openrouter", "huggingface", "admission")
	h.sync(slices.Sorted(maps.Keys(h.sources))...)
	require.Zero(t, h.world.Refused())

	collected := map[string]bool{}
	for e := range h.snapshot().All() {
		for name := range h.signals(e.ID) {
			collected[name] = true
		}
	}
	for _, signal := range scoring.Signals() {
		require.Equal(t, signal.Refresh != scoring.Pushed, collected[signal.Name], signal.Name)
	}
	scorer, err := h.deriver().Scorer(t.Context(), []fact.ID{"model:sim-vendor-1/sim-kestrel-3"}, h.now(), []time.Time{h.now()})
	require.NoError(t, err)
	var benchmarks []string
	for _, standing := range scorer.Standings("model:sim-vendor-1/sim-kestrel-3", h.now()) {
		benchmarks = append(benchmarks, standing.Benchmark)
	}
	require.Equal(t, []string{"aider_polyglot", "gpqa_diamond", "hle", "lmarena_text", "scicode", "swe_bench_verified"}, benchmarks)
	require.Equal(t, candidate.Merged, h.verdicts()["hf:sim-vendor-1/sim-kestrel-3"])
}

func TestARenamedRepositoryKeepsOneHistory(t *testing.T) {
	rename := func(h *harness, from, to string) {
		h.world.Change(func(c *simprojects.Content) {
			c.Repositories[0].Name, c.Repositories[0].FormerNames = to, []string{from}
			c.Repositories[0].Stars += 50
		})
	}
	for _, noticedBy := range []string{"github", "github-signals"} {
		t.Run(noticedBy, func(t *testing.T) {
			h := newHarness(t, true, repositories(agent(1, "acme/old", 100)))
			h.sync("github", "admission", "github-signals")
			for week, names := range [][2]string{{"acme/old", "acme/new"}, {"acme/new", "acme/old"}} {
				h.pass(7 * day)
				rename(h, names[0], names[1])
				h.sync(noticedBy, "admission", "github-signals")

				all := slices.Collect(h.snapshot().All())
				require.Len(t, all, 1)
				require.Equal(t, fact.ID("github:"+names[1]), all[0].ID)
				require.Equal(t, []fact.ID{fact.ID("github:" + names[0])}, all[0].Aliases)
				require.InDelta(t, 100+50*week, *all[0].Scorecard.Pillars[2].Contributions[0].Baseline, 0)
			}
			admitted, err := h.env.Store.Catalog.Admissions(t.Context(), fact.Earliest, h.now())
			require.NoError(t, err)
			require.Len(t, admitted, 1)
		})
	}
}

func TestWhatWasRemovedComesBack(t *testing.T) {
	const repo, model = "github:acme/coder", "model:acme/owl-1"
	h := newHarness(t, true, repositories(agent(1, "acme/coder", 100)))
	offer := func(there bool) {
		h.pass(day)
		h.world.Change(func(c *simprojects.Content) {
			c.Repositories[0].Removed, c.Models = !there, []simprojects.Model{{ID: "acme/lasting"}}
			if there {
				c.Models = append(c.Models, simprojects.Model{ID: "acme/owl-1"})
			}
		})
		h.sync("github-signals", "github-lookup", "admission", "openrouter")
	}
	h.sync("github", "admission")
	offer(true)
	first := h.entity(repo).FirstSeenAt

	offer(false)
	require.Nil(t, h.entity(repo))
	require.Equal(t, fact.Deprecated, h.entity(model).Status)
	require.InDelta(t, 100, h.signals(repo)["github_stars"], 0)

	offer(true)
	require.Equal(t, first, h.entity(repo).FirstSeenAt)
	require.Equal(t, fact.Active, h.entity(model).Status)
}

func TestAPackageThatGainsARepositoryStaysOneEntity(t *testing.T) {
	h := newHarness(t, true, func(now time.Time) simprojects.Content {
		return simprojects.Content{
			Repositories: []simprojects.Repository{{ID: 1, Name: "acme/belt", Homepage: "https://huggingface.co/acme/Belt-7B"}},
			NPM: []simprojects.Package{{
				Name: "@acme/belt", Keywords: []string{"agentic"}, Dependencies: []string{"openai"}, Downloads: 70, ReleasedAt: now,
			}},
		}
	})
	h.sync("npm", "admission", "npm-downloads")
	require.NotNil(t, h.entity("npm:@acme/belt"))

	h.world.Change(func(c *simprojects.Content) { c.NPM[0].Repository = "acme/belt" })
	h.sync("npm", "admission", "github-signals", "admission")
	e := h.entity("npm:@acme/belt")
	require.Equal(t, fact.ID("github:acme/belt"), e.ID)
	require.ElementsMatch(t, []fact.ID{"npm:@acme/belt", "hf:acme/belt-7b"}, e.Project.Links)
	require.InDelta(t, 70, h.signals(e.ID)["npm_weekly"], 0)
}

func TestAnMCPListingLinksToItsRepository(t *testing.T) {
	const id = "github:acme/tools"
	h := newHarness(t, true, repositories(
		simprojects.Repository{ID: 1, Name: "acme/tools", Description: "For Claude"}, agent(2, "acme/other", 100)))
	h.listServer("1", fact.Active, id, "npm:tools")
	h.sync("github", "mcp-links", "admission")
	require.Equal(t, candidate.Waiting, h.verdicts()[id])

	h.sync("github-lookup", "admission", "mcp-links")
	require.Equal(t, []string{candidate.MCPServerTag}, h.entity(id).Tags)
	require.Equal(t, []fact.ID{"mcp:io.acme/tools", "npm:tools"}, h.entity(id).Project.Links)
	require.Equal(t, map[string]float64{"mcp_registry_listed": 1}, h.signals(id))
	require.Empty(t, h.signals("github:acme/other"))

	h.listServer("1", fact.Deleted, id)
	h.sync("mcp-links", "admission")
	require.Empty(t, h.entity(id).Tags)
	require.Equal(t, map[string]float64{"mcp_registry_listed": 0}, h.signals(id))
}

func TestReviewAndNewFactsChangeAVerdict(t *testing.T) {
	unsure := func(id int64, name string) simprojects.Repository {
		return simprojects.Repository{ID: id, Name: name, Topics: []string{"llm"}, Stars: 20}
	}
	archived := agent(3, "acme/archived", 900)
	archived.Archived = true
	h := newHarness(t, true, repositories(unsure(1, "acme/one"), unsure(2, "acme/two"), archived))
	h.sync("github", "admission")
	require.Equal(t, map[fact.ID]candidate.Verdict{
		"github:acme/one": candidate.Pending, "github:acme/two": candidate.Pending, "github:acme/archived": candidate.Rejected,
	}, h.verdicts())
	require.Zero(t, h.try("admission").Read, "nothing changed, so nothing is judged again")

	h.world.Change(func(c *simprojects.Content) { c.Repositories[1].Stars = 50 })
	h.sync("github", "admission")
	require.NotNil(t, h.entity("github:acme/two"))

	for _, admit := range []bool{true, false, true} {
		h.pass(time.Second)
		_, err := admission.Review(t.Context(), h.env.Store, candidate.Review{Candidate: "github:acme/one", At: h.now(), Admit: admit})
		require.NoError(t, err)
		h.sync("admission")
		require.Equal(t, admit, h.entity("github:acme/one") != nil)
	}
	_, err := admission.Review(t.Context(), h.env.Store, candidate.Review{Candidate: "github:acme/none", At: h.now()})
	require.ErrorIs(t, err, admission.ErrNotReviewable)
}
