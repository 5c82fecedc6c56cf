package discovery

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/sim/simprojects"
	"assay/internal/store/facts"
)

func TestLongListsOfGitHub(t *testing.T) {
	h := newHarness(t, true, func(now time.Time) simprojects.Content {
		busy := agent(1, "acme/busy", 100)
		busy.Releases = slices.Repeat([]time.Time{now.Add(-day)}, 1100)
		busy.Issues = slices.Repeat([]simprojects.Issue{{OpenedAt: now.Add(-day)}}, 1000)
		busy.Issues = append(busy.Issues, slices.Repeat([]simprojects.Issue{{OpenedAt: now.Add(-day), ClosedAt: &now}}, 250)...)
		return simprojects.Content{Repositories: []simprojects.Repository{busy}}
	})
	h.sync("github", "admission", "github-upkeep")
	require.Empty(t, h.failing("github-upkeep"))
	require.InDeltaMapValues(t, map[string]float64{"github_issue_close_rate_30d": 20, "github_first_response_hours_30d": 24}, h.signals("github:acme/busy"), 0.1)
}

func TestArxivIsReadPastOneQuerysReach(t *testing.T) {
	h := newHarness(t, true, func(now time.Time) simprojects.Content {
		var papers []simprojects.Paper
		for i := range arxivReach + 50 {
			papers = append(papers, simprojects.Paper{Title: "tool use", At: now.Add(time.Duration(i-arxivReach-100) * time.Minute)})
		}
		papers[len(papers)-1].Abstract = "See github.com/acme/newest"
		return simprojects.Content{Papers: papers}
	})
	a := (&Projects{env: h.env}).arxiv("arxiv")
	at := position{Offset: arxivReach - 70, From: h.now().Add(-firstLookBack), To: h.now()}
	_, err := a.searchPage(t.Context(), "tool use", &at)
	require.NoError(t, err)
	require.False(t, at.Done)
	sightings, err := a.searchPage(t.Context(), "tool use", &at)
	require.NoError(t, err)
	require.True(t, at.Done)
	require.Equal(t, fact.ID("github:acme/newest"), sightings[0].Candidate)
}

func TestAPyPIProjectGivesItsSourceLicenceAndDependencies(t *testing.T) {
	h := newHarness(t, true, func(now time.Time) simprojects.Content {
		return simprojects.Content{PyPI: []simprojects.Package{{
			Name: "llm-kit", Repository: "acme/kit", ReleasedAt: now,
			Dependencies: []string{"httpx>=0.27", `openai; extra == "openai"`, `anthropic; extra == "dev"`},
		}}}
	})
	h.sync("pypi")
	sightings, err := h.env.Store.Catalog.CandidateSightings(t.Context(), fact.SourcePyPI)
	require.NoError(t, err)
	require.Equal(t, fact.ID("github:acme/kit"), sightings[0].Candidate)
	require.Equal(t, "Apache-2.0", sightings[0].License)
	require.Equal(t, []string{"httpx", "openai"}, sightings[0].Dependencies)
}

func TestAMonthThatPypistatsHasNotSummedIsNoReading(t *testing.T) {
	h := newHarness(t, true, repositories())
	require.NoError(t, facts.Listings.Insert(t.Context(), h.env.Store.DB, []fact.Listing{{Entity: "pypi:kit", At: h.now(), Source: fact.SourceImport}}))
	h.answer("/kit/recent", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"data": {"last_day": 4, "last_week": 30, "last_month": 0}}`))
	})
	h.sync("pypi-downloads")
	require.Len(t, h.asked("/kit/recent"), 1)
	require.Empty(t, h.signals("pypi:kit"))
}

func boards(time.Time) simprojects.Content {
	c := simprojects.Content{Models: []simprojects.Model{{ID: "acme/owl-1"}}}
	for i := range 200 {
		c.Results = append(c.Results, simprojects.Result{Name: fmt.Sprintf("owl-%d", i), Skill: 0.5, Speed: 80})
	}
	return c
}

func TestArtificialAnalysisIsReadAtTheKeysTier(t *testing.T) {
	for free, rows := range map[bool]int{true: 0, false: 200} {
		t.Run(fmt.Sprint("free ", free), func(t *testing.T) {
			h := newHarness(t, true, boards)
			h.world.Change(func(c *simprojects.Content) { c.FreeAnalysis = free })
			h.sync("openrouter", "artificial-analysis")
			require.InDelta(t, 80, h.signals("model:acme/owl-1")["output_tokens_per_second"], 0)
			stored, err := h.env.Store.Catalog.NewestBoardRows(t.Context(), fact.BoardAnalysis)
			require.NoError(t, err)
			require.Len(t, stored, rows)
		})
	}
}

func TestLMArenaIsReadWholeOrNotAtAll(t *testing.T) {
	h := newHarness(t, true, boards)
	require.EqualValues(t, 200, h.try("lmarena").Read)
	require.Len(t, h.asked("lmarena"), 2)

	h.answer("/filter", status(http.StatusInternalServerError))
	require.EqualValues(t, 200, h.try("lmarena").Read)

	h.answer("/lmarena/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"rows": [{"row": {"model_name": "owl-1", "rating": 1, "category": "overall"}}], "num_rows_total": 1, "partial": true}`))
	})
	require.Equal(t, fact.RunFailed, h.try("lmarena").Outcome)
}

func TestASupersededBenchmarkStopsCounting(t *testing.T) {
	h := newHarness(t, true, boards)
	h.sync("openrouter")
	_, err := (&Projects{env: h.env}).library().AddBoard(t.Context(), []fact.BoardRow{
		{Source: fact.BoardEpoch, Benchmark: "old_exam", Model: "owl-1", At: fact.Moment(h.now()), Score: 0.3},
	})
	require.NoError(t, err)
	count := func(benchmark string) int {
		results, err := h.env.Store.Catalog.BoardResults(t.Context(), fact.BoardEpoch, []string{benchmark})
		require.NoError(t, err)
		return len(results)
	}
	require.Equal(t, 1, count("old_exam"))
	h.sync("epoch")
	require.Zero(t, count("old_exam"))
	require.Equal(t, 2, count("hle"))
}

func TestAListingIsDatedByWhenTheRegistryWasRead(t *testing.T) {
	const id = "github:acme/r01"
	h := newHarness(t, true, repositories())
	h.listServer("1", fact.Active, id)
	h.pass(60 * day)
	h.track(1)
	h.sync("mcp-links")
	require.NotContains(t, h.signals(id), "mcp_registry_listed", "an old copy says nothing of today")

	read := fact.SourceRun{Source: string(fact.SourceMCPRegistry), StartedAt: h.now(), Watermark: fact.Moment(h.now())}
	require.NoError(t, h.env.Store.Journal.LogRun(t.Context(), read))
	h.sync("mcp-links")
	require.InDelta(t, 1, h.signals(id)["mcp_registry_listed"], 0)

	h.pass(60 * day)
	h.sync("mcp-links")
	require.NotContains(t, h.signals(id), "mcp_registry_listed")
}
