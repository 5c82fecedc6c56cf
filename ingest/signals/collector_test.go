package signals_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/ingesttest"
	"assay/ingest/signals/collectors"
	"assay/ingest/signals/signalstest"
	"assay/ingest/source"
	"assay/ingest/standin"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

func TestTheMethodGivesEachCollectorOneInterval(t *testing.T) {
	for _, collector := range collectors.All(source.Env{Config: &config.Config{}}) {
		names := collector.Signals()
		require.NotEmpty(t, names, collector.Name)
		for _, name := range names {
			require.NotZero(t, name.Interval(), "scoring/signals.go must have %s as hourly or daily", name)
			require.Equal(t, names[0].Interval(), name.Interval(), "%s reads %s with %s", collector.Name, name, names[0])
		}
	}
}

func TestWithoutATokenTheMostWantedComeFirstAndNoneIsLeftOut(t *testing.T) {
	h := ingesttest.New(t, false, signalstest.Repositories())
	h.Track(25)
	run := h.Try("github-signals")
	require.Equal(t, fact.RunThrottled, run.Outcome)
	require.Contains(t, h.Signals("github:acme/r16"), "github_commits_7d")
	require.NotContains(t, h.Signals("github:acme/r15"), "github_forks")

	for range 2 {
		h.Advance(run.NextAt.Sub(h.Now()))
		run = h.Try("github-signals")
	}
	require.Contains(t, h.Signals("github:acme/r01"), "github_commits_7d")
	require.Zero(t, h.World.Refused())
}

func TestAnUnchangedRepositoryIsAskedForConditionally(t *testing.T) {
	h := ingesttest.New(t, true, signalstest.Repositories())
	h.Track(1)
	h.Sync("github-signals")
	require.Equal(t, "Bearer token", h.Asked("r01")[0].Header.Get("Authorization"))
	h.Sync("github-signals")
	require.Empty(t, h.Asked("r01"), "it is not due yet")

	h.Advance(31 * day)
	h.Sync("github-signals")
	require.NotEmpty(t, h.Asked("r01")[0].Header.Get("If-None-Match"))
	require.InDelta(t, 1000, h.Signals("github:acme/r01")["github_stars"], 0, "a 304 renews the reading")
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
	h := ingesttest.New(t, true, signalstest.Repositories())
	listing := fact.Listing{Entity: "github:acme/coder", At: h.Now(), Source: fact.SourceImport}
	listing.Details.Links = []fact.ID{
		"npm:coder", "pypi:coder", "hf:acme/coder",
		"crates:coder", "docker:acme/coder", "discord:coder", "wikipedia:en/Coder", "stackoverflow:coder", "producthunt:coder",
	}
	require.NoError(t, facts.Listings.Insert(t.Context(), h.Env.Store.DB, []fact.Listing{listing, {Entity: "model:acme/owl-1", At: h.Now(), Source: fact.SourceImport}}))

	for _, c := range []struct {
		reply http.HandlerFunc
		want  []fact.RunOutcome
	}{
		{reply(http.StatusBadGateway, "<html>"), []fact.RunOutcome{fact.RunFailed}},
		{reply(http.StatusTooManyRequests, "", "Retry-After", "600"), []fact.RunOutcome{fact.RunThrottled}},
		{reply(http.StatusOK, `{"message": "try later"}`), []fact.RunOutcome{fact.RunFailed, fact.RunComplete}},
	} {
		h.Answer("/", c.reply)
		h.Advance(time.Hour)
		for _, name := range []string{
			"github-signals", "github-upkeep", "github-model-use", "huggingface", "huggingface-signals", "npm-downloads",
			"pypi-downloads", "arxiv-papers", "hacker-news-signals", "openrouter", "artificial-analysis", "livebench", "swe-bench",
			"openrouter-tokens", "crates", "docker", "stackoverflow", "wikipedia", "discord", "news", "mastodon", "product-hunt", "reddit",
		} {
			run := h.Try(name)
			require.Contains(t, c.want, run.Outcome, "%s: %s", name, run.Problem)
		}
		require.Empty(t, h.Signals("github:acme/coder"))
		require.Empty(t, h.Signals("model:acme/owl-1"))
	}

	h.Answer("/", reply(http.StatusForbidden, `{"message": "You have exceeded a secondary rate limit"}`))
	h.Asked("")
	h.Advance(time.Hour)
	require.Equal(t, fact.RunThrottled, h.Try("github-signals").Outcome)
	require.Len(t, h.Asked("github"), 1)
}

func TestAHangingSourceHoldsUpNoOther(t *testing.T) {
	h := ingesttest.New(t, false, func(time.Time) standin.Content {
		return standin.Content{Models: []standin.Model{{ID: "acme/owl-1", Price: "0.000002"}}}
	})
	h.Track(1)
	hanging := make(chan struct{})
	h.Answer("/github/", func(_ http.ResponseWriter, r *http.Request) { close(hanging); <-r.Context().Done() })
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { _, err := h.Env.Run(ctx, h.Jobs["github-signals"]); ended <- err }()
	<-hanging

	h.Sync("openrouter", "admission", "hacker-news-signals")
	require.InDelta(t, 2, h.Signals("model:acme/owl-1")["openrouter_price_blended"], 0)
	run := h.Try("artificial-analysis")
	require.Equal(t, fact.RunNotConfigured, run.Outcome)
	require.Equal(t, "set UNSET_TOKEN", run.Problem)
	stop()
	require.ErrorIs(t, <-ended, context.Canceled)
}
