package discovery

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/sim/simprojects"
	"assay/internal/store/facts"
)

func TestSearchGoesPastAThousandResultsAndTakesTurns(t *testing.T) {
	var repos []simprojects.Repository
	for i := range 1250 {
		repos = append(repos, agent(int64(i+1), fmt.Sprintf("acme/r%d", i), 10+i/3))
	}
	rare := agent(9999, "acme/rare", 10)
	rare.Topics = []string{"rare"}
	h := newHarness(t, false, repositories(append(repos, rare)...))
	h.env.Config.Discovery.Queries.GitHub = []string{"topic:llm", "topic:broken", "topic:rare"}
	h.restart()

	h.answer("broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	run := h.try("github")
	require.Equal(t, fact.RunFailed, run.Outcome)
	require.Contains(t, run.Problem, "topic:broken")
	require.Contains(t, h.asked("search")[2].URL.RawQuery, "rare", "its turn comes before the long query's second page")
	sightings, err := h.env.Store.Catalog.CandidateSightings(t.Context(), fact.SourceGitHub)
	require.NoError(t, err)
	require.Len(t, sightings, 1251)

	h.answer("", nil)
	require.NoError(t, h.env.Redis.Del(t.Context(), "assay:source:github").Err())
	h.restart()
	h.sync("github")
	require.Len(t, h.asked("search"), 1, "the finished queries are not read again")
	require.Zero(t, h.world.Refused())
}

// track makes entities of the world's repositories, the first with the best score.
func (h *harness) track(count int) {
	var readings []fact.Reading
	h.world.Change(func(c *simprojects.Content) {
		for i := range count {
			c.Repositories = append(c.Repositories, agent(int64(i+1), fmt.Sprintf("acme/r%02d", count-i), 1000-10*i))
			readings = append(readings, fact.Reading{
				Entity: fact.ID("github:" + c.Repositories[i].Name), At: h.now(), Signal: "github_stars", Value: float64(1000 - 10*i),
			})
		}
	})
	require.NoError(h.t, facts.Readings.Insert(h.t.Context(), h.env.Store.DB, readings))
}

func TestWithoutATokenTheMostWantedComeFirstAndNoneIsLeftOut(t *testing.T) {
	h := newHarness(t, false, repositories())
	h.track(25)
	run := h.try("github-signals")
	require.Equal(t, fact.RunThrottled, run.Outcome)
	require.Contains(t, h.signals("github:acme/r16"), "github_commits_7d")
	require.NotContains(t, h.signals("github:acme/r15"), "github_forks")

	for range 2 {
		h.pass(run.NextAt.Sub(h.now()))
		run = h.try("github-signals")
	}
	require.Contains(t, h.signals("github:acme/r01"), "github_commits_7d")
	require.Zero(t, h.world.Refused())
}

func TestAnUnchangedRepositoryIsAskedForConditionally(t *testing.T) {
	h := newHarness(t, true, repositories())
	h.track(1)
	h.sync("github-signals")
	require.Equal(t, "Bearer token", h.asked("r01")[0].Header.Get("Authorization"))
	h.sync("github-signals")
	require.Empty(t, h.asked("r01"), "it is not due yet")

	h.pass(31 * day)
	h.sync("github-signals")
	require.NotEmpty(t, h.asked("r01")[0].Header.Get("If-None-Match"))
	require.InDelta(t, 1000, h.signals("github:acme/r01")["github_stars"], 0, "a 304 renews the reading")
}

func TestAFailingUpstreamStoresNothing(t *testing.T) {
	reply := func(status int, body string, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			for i := 0; i < len(header); i += 2 {
				w.Header().Set(header[i], header[i+1])
			}
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		}
	}
	h := newHarness(t, true, repositories())
	listing := fact.Listing{Entity: "github:acme/coder", At: h.now(), Source: fact.SourceImport}
	listing.Details.Links = []fact.ID{"npm:coder", "pypi:coder", "hf:acme/coder"}
	require.NoError(t, facts.Listings.Insert(t.Context(), h.env.Store.DB, []fact.Listing{listing, {Entity: "model:acme/owl-1", At: h.now(), Source: fact.SourceImport}}))

	for _, c := range []struct {
		reply http.HandlerFunc
		want  []fact.RunOutcome
	}{
		{reply(http.StatusBadGateway, "<html>"), []fact.RunOutcome{fact.RunFailed}},
		{reply(http.StatusTooManyRequests, "", "Retry-After", "600"), []fact.RunOutcome{fact.RunThrottled}},
		{reply(http.StatusOK, `{"message": "try later"}`), []fact.RunOutcome{fact.RunFailed, fact.RunComplete}},
	} {
		h.answer("/", c.reply)
		h.pass(time.Hour)
		for _, name := range []string{
			"github-signals", "github-upkeep", "github-model-use", "huggingface", "huggingface-signals", "npm-downloads",
			"pypi-downloads", "arxiv-papers", "hacker-news-signals", "openrouter", "artificial-analysis",
		} {
			run := h.try(name)
			require.Contains(t, c.want, run.Outcome, "%s: %s", name, run.Problem)
		}
		require.Empty(t, h.signals("github:acme/coder"))
		require.Empty(t, h.signals("model:acme/owl-1"))
	}

	h.answer("/", reply(http.StatusForbidden, `{"message": "You have exceeded a secondary rate limit"}`))
	h.asked("")
	h.pass(time.Hour)
	require.Equal(t, fact.RunThrottled, h.try("github-signals").Outcome)
	require.Len(t, h.asked("github"), 1)
}

func TestAHangingSourceHoldsUpNoOther(t *testing.T) {
	h := newHarness(t, false, func(time.Time) simprojects.Content {
		return simprojects.Content{Models: []simprojects.Model{{ID: "acme/owl-1", Price: "0.000002"}}}
	})
	h.track(1)
	hanging := make(chan struct{})
	h.answer("/github/", func(_ http.ResponseWriter, r *http.Request) { close(hanging); <-r.Context().Done() })
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { _, err := h.env.Run(ctx, h.sources["github-signals"]); ended <- err }()
	<-hanging

	h.sync("openrouter", "admission", "hacker-news-signals")
	require.InDelta(t, 2, h.signals("model:acme/owl-1")["openrouter_price_blended"], 0)
	run := h.try("artificial-analysis")
	require.Equal(t, fact.RunNotConfigured, run.Outcome)
	require.Equal(t, "set UNSET_TOKEN", run.Problem)
	stop()
	require.ErrorIs(t, <-ended, context.Canceled)
}
