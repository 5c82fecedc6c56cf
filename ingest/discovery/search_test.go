package discovery_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/ingesttest"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/domain/fact"
)

func TestARefusedQueryIsSetAsideWithItsMessage(t *testing.T) {
	h := ingesttest.New(t, true, signalstest.Repositories())
	h.Env.Config.Discovery.Queries.Arxiv = []string{`llm "agent`, "tool use"}
	h.Restart()
	run := h.Try("arxiv")
	require.Equal(t, fact.RunComplete, run.Outcome)
	require.Equal(t, `llm "agent`, run.Failing[0].Target)
	require.Contains(t, run.Failing[0].Problem, "malformed query")

	h.Answer("/arxiv/", signalstest.Status(http.StatusBadRequest))
	require.Equal(t, fact.RunFailed, h.Try("arxiv").Outcome, "no query works")
}

func TestAQueryThatKeepsFailingIsSetAside(t *testing.T) {
	h := ingesttest.New(t, true, signalstest.Repositories())
	h.Env.Config.Discovery.Queries.GitHub = []string{"topic:llm", "topic:broken"}
	h.Restart()
	h.Answer("broken", signalstest.Status(http.StatusBadGateway))
	for range 5 {
		require.Equal(t, fact.RunFailed, h.Try("github").Outcome)
	}
	h.Sync("github", "github")
	require.Equal(t, []string{"topic:broken"}, h.Failing("github"))
}

func TestOnePackageDoesNotHoldUpItsPage(t *testing.T) {
	h := ingesttest.New(t, true, func(now time.Time) standin.Content {
		packages := []standin.Package{
			{Name: "odd-agent", Keywords: []string{"agentic"}, ReleasedAt: now}, {Name: "fine-agent", Keywords: []string{"agentic"}, ReleasedAt: now},
		}
		return standin.Content{NPM: packages, PyPI: packages}
	})
	h.Answer("/odd-agent/", signalstest.Status(http.StatusInternalServerError))
	h.Sync("npm", "pypi", "admission")
	require.Contains(t, h.Verdicts(), fact.ID("npm:fine-agent"))
	require.Contains(t, h.Verdicts(), fact.ID("pypi:fine-agent"))
}

func TestSearchGoesPastAThousandResultsAndTakesTurns(t *testing.T) {
	var repos []standin.Repository
	for i := range 1250 {
		repos = append(repos, signalstest.Agent(int64(i+1), fmt.Sprintf("acme/r%d", i), 10+i/3))
	}
	rare := signalstest.Agent(9999, "acme/rare", 10)
	rare.Topics = []string{"rare"}
	h := ingesttest.New(t, false, signalstest.Repositories(append(repos, rare)...))
	h.Env.Config.Discovery.Queries.GitHub = []string{"topic:llm", "topic:broken", "topic:rare"}
	h.Restart()

	h.Answer("broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	run := h.Try("github")
	require.Equal(t, fact.RunFailed, run.Outcome)
	require.Contains(t, run.Problem, "topic:broken")
	require.Contains(t, h.Asked("search")[2].URL.RawQuery, "rare", "its turn comes before the long query's second page")
	sightings, err := h.Env.Store.Catalog.CandidateSightings(t.Context(), fact.SourceGitHub)
	require.NoError(t, err)
	require.Len(t, sightings, 1251)

	h.Answer("", nil)
	require.NoError(t, h.Env.Redis.Del(t.Context(), "assay:source:github").Err())
	h.Restart()
	h.Sync("github")
	require.Len(t, h.Asked("search"), 1, "the finished queries are not read again")
	require.Zero(t, h.World.Refused())
}

func TestAPyPIProjectGivesItsSourceLicenceAndDependencies(t *testing.T) {
	h := ingesttest.New(t, true, func(now time.Time) standin.Content {
		return standin.Content{PyPI: []standin.Package{{
			Name: "llm-kit", Repository: "acme/kit", ReleasedAt: now,
			Dependencies: []string{"httpx>=0.27", `openai; extra == "openai"`, `anthropic; extra == "dev"`},
		}}}
	})
	h.Sync("pypi")
	sightings, err := h.Env.Store.Catalog.CandidateSightings(t.Context(), fact.SourcePyPI)
	require.NoError(t, err)
	require.Equal(t, fact.ID("github:acme/kit"), sightings[0].Candidate)
	require.Equal(t, "Apache-2.0", sightings[0].License)
	require.Equal(t, []string{"httpx", "openai"}, sightings[0].Dependencies)
}
