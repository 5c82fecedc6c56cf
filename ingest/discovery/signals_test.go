package discovery

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/sim/simprojects"
)

func TestGitHubSignals(t *testing.T) {
	h := newHarness(t, true, func(now time.Time) simprojects.Content {
		ago := func(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }
		busy, empty, huge := agent(1, "acme/busy", 100), agent(2, "acme/empty", 100), agent(3, "acme/huge", 100)
		busy.Contributors, busy.Commits, empty.Contributors, huge.Contributors, huge.Commits = 345, 120, 0, -1, 1
		for i := range 130 {
			busy.Releases = append(busy.Releases, ago(1+20*i))
		}
		busy.Issues = []simprojects.Issue{
			{Author: "a", OpenedAt: ago(1), ClosedAt: new(ago(0)), PullRequest: true},
			{Author: "a", OpenedAt: ago(10)},
			{Author: "a", OpenedAt: ago(50), Comments: []simprojects.Comment{{Author: "a", At: ago(49)}, {Author: "triage[bot]", At: ago(48)}, {Author: "b", At: ago(30)}, {Author: "c", At: ago(2)}}},
			{Author: "a", OpenedAt: ago(60), ClosedAt: new(ago(5)), Comments: []simprojects.Comment{{Author: "b", At: ago(59)}}},
			{Author: "a", OpenedAt: ago(100)},
			{Author: "a", OpenedAt: ago(900), ClosedAt: new(ago(5))},
			{Author: "a", OpenedAt: ago(990), ClosedAt: new(ago(980))},
		}
		return simprojects.Content{Repositories: []simprojects.Repository{busy, empty, huge}}
	})
	h.sync("github", "admission", "github-signals", "github-upkeep")

	require.InDeltaMapValues(t, map[string]float64{
		"github_stars": 100, "github_forks": 0, "github_contributors": 345, "github_commits_7d": 120, "github_releases_90d": 108,
		"github_issue_close_rate_30d": 50, "github_first_response_hours_30d": 15,
	}, h.signals("github:acme/busy"), 0.02)
	require.Equal(t, map[string]float64{
		"github_stars": 100, "github_forks": 0, "github_contributors": 0, "github_commits_7d": 0, "github_releases_90d": 0,
	}, h.signals("github:acme/empty"))
	require.Equal(t, map[string]float64{
		"github_stars": 100, "github_forks": 0, "github_commits_7d": 1, "github_releases_90d": 0,
	}, h.signals("github:acme/huge"))
}

func TestMentionsAreCheckedAndCountedPastOnePage(t *testing.T) {
	h := newHarness(t, true, func(now time.Time) simprojects.Content {
		c := simprojects.Content{
			Repositories: []simprojects.Repository{agent(1, "acme/coder", 100)},
			Models:       []simprojects.Model{{ID: "acme/owl-1", UsedBy: 42}, {ID: "acme/sonar", UsedBy: 99_999}},
			Accounts:     map[string]time.Time{"a": now.Add(-10 * day), "b": now.Add(-20 * day), "c": now.Add(-39 * day), "d": now.Add(-900 * day)},
			Posts: []simprojects.Post{
				{Author: "a", At: now.Add(-day), Title: "Look", URL: "https://github.com/Acme/Coder", Points: 30},
				{Author: "b", At: now.Add(-day), Text: "See github.com/acme/coder/issues."},
				{Author: "c", At: now.Add(-day), Title: "About acme/coder.", Points: 4},
				{Author: "d", At: now.Add(-day), Text: "acme/coder"},
				{Author: "nobody", At: now.Add(-day), Text: "acme/coder"},
				{Author: "d", At: now.Add(-day), Title: "acme/coder-pro and owl-1.5, a sonar", Points: 500},
				{Author: "d", At: now.Add(-8 * day), Title: "acme/coder", Points: 500},
			},
		}
		for i := range 1200 {
			c.Posts = append(c.Posts, simprojects.Post{Author: "d", At: now.Add(-time.Duration(i/7) * time.Minute), Text: fmt.Sprintf("Owl 1 is number %d", i)})
		}
		return c
	})
	h.sync("github", "openrouter", "admission", "hacker-news-signals", "github-model-use")
	require.Equal(t, map[string]float64{"hn_mentions_7d": 5, "hn_points_7d": 34, "hn_account_age_diversity": 0.25}, h.signals("github:acme/coder"))
	require.Equal(t, map[string]float64{"hn_mentions_7d": 1200, "hn_account_age_diversity": 0, "github_repos_using_model": 42}, h.signals("model:acme/owl-1"))
	require.Empty(t, h.signals("model:acme/sonar"), "an ordinary word is not counted")
}
