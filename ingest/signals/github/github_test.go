package github_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals/github"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

func TestGitHubSignals(t *testing.T) {
	h := signalstest.New(t, github.Upstream, true, func(now time.Time) standin.Content {
		ago := func(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }
		busy, empty, huge := signalstest.Agent(1, "acme/busy", 100), signalstest.Agent(2, "acme/empty", 100), signalstest.Agent(3, "acme/huge", 100)
		busy.Contributors, busy.Commits, empty.Contributors, huge.Contributors, huge.Commits = 345, 120, 0, -1, 1
		for i := range 130 {
			busy.Releases = append(busy.Releases, ago(1+20*i))
		}
		busy.Issues = []standin.Issue{
			{Author: "a", OpenedAt: ago(1), ClosedAt: new(ago(0)), PullRequest: true},
			{Author: "a", OpenedAt: ago(10)},
			{Author: "a", OpenedAt: ago(50), Comments: []standin.Comment{{Author: "a", At: ago(49)}, {Author: "triage[bot]", At: ago(48)}, {Author: "b", At: ago(30)}, {Author: "c", At: ago(2)}}},
			{Author: "a", OpenedAt: ago(60), ClosedAt: new(ago(5)), Comments: []standin.Comment{{Author: "b", At: ago(59)}}},
			{Author: "a", OpenedAt: ago(100)},
			{Author: "a", OpenedAt: ago(900), ClosedAt: new(ago(5))},
			{Author: "a", OpenedAt: ago(990), ClosedAt: new(ago(980))},
		}
		return standin.Content{Repositories: []standin.Repository{busy, empty, huge}}
	})

	require.InDeltaMapValues(t, map[string]float64{
		"github_stars": 100, "github_forks": 0, "github_contributors": 345, "github_commits_7d": 120, "github_releases_90d": 108,
		"github_issue_close_rate_30d": 50, "github_first_response_hours_30d": 15,
	}, h.MustRead("github:acme/busy"), 0.02)
	require.Equal(t, map[string]float64{
		"github_stars": 100, "github_forks": 0, "github_contributors": 0, "github_commits_7d": 0, "github_releases_90d": 0,
	}, h.MustRead("github:acme/empty"))
	require.Equal(t, map[string]float64{
		"github_stars": 100, "github_forks": 0, "github_commits_7d": 1, "github_releases_90d": 0,
	}, h.MustRead("github:acme/huge"))
}

func TestLongListsOfGitHub(t *testing.T) {
	h := signalstest.New(t, github.Upstream, true, func(now time.Time) standin.Content {
		busy := signalstest.Agent(1, "acme/busy", 100)
		busy.Releases = slices.Repeat([]time.Time{now.Add(-day)}, 1100)
		busy.Issues = slices.Repeat([]standin.Issue{{OpenedAt: now.Add(-day)}}, 1000)
		busy.Issues = append(busy.Issues, slices.Repeat([]standin.Issue{{OpenedAt: now.Add(-day), ClosedAt: &now}}, 250)...)
		return standin.Content{Repositories: []standin.Repository{busy}}
	})
	require.InDeltaMapValues(t, map[string]float64{
		"github_stars": 100, "github_forks": 0, "github_contributors": 7, "github_commits_7d": 0,
		"github_issue_close_rate_30d": 20, "github_first_response_hours_30d": 24,
	}, h.MustRead("github:acme/busy"), 0.1)
}

func TestAModelsUseIsCountedUnlessItsNameIsAnOrdinaryWord(t *testing.T) {
	h := signalstest.New(t, github.Upstream, true, func(time.Time) standin.Content {
		return standin.Content{Models: []standin.Model{{ID: "acme/owl-1", UsedBy: 42}, {ID: "acme/sonar", UsedBy: 99_999}}}
	})
	require.Equal(t, map[string]float64{"github_repos_using_model": 42}, h.MustRead("model:acme/owl-1"))
	require.Empty(t, h.MustRead("model:acme/sonar"))
}
