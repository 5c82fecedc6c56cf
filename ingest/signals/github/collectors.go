// Package github reads signals from GitHub.
package github

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/fact"
)

const (
	starsSignal         signals.Name = "github_stars"
	forksSignal         signals.Name = "github_forks"
	contributorsSignal  signals.Name = "github_contributors"
	commitsSignal       signals.Name = "github_commits_7d"
	releasesSignal      signals.Name = "github_releases_90d"
	closeRateSignal     signals.Name = "github_issue_close_rate_30d"
	firstResponseSignal signals.Name = "github_first_response_hours_30d"
	modelUseSignal      signals.Name = "github_repos_using_model"
)

// Upstream is GitHub.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	return []signals.Collector{{
		Name: "github-signals", Family: "github", Counters: []signals.Name{starsSignal, forksSignal, contributorsSignal, commitsSignal},
		Wants: signals.LinkedTo("github"), Read: NewClient(env, "github-signals").readRepository,
	}, {
		Name: "github-upkeep", Family: "github", Counters: []signals.Name{releasesSignal}, Gauges: []signals.Name{closeRateSignal, firstResponseSignal},
		Wants: signals.IsRepository, Read: NewClient(env, "github-upkeep").readUpkeep,
	}, {
		Name: "github-model-use", Family: "github", Counters: []signals.Name{modelUseSignal},
		Wants: func(t signals.Target) bool { return t.ID.Kind() == fact.FoundationModel && t.Name() != "" },
		Read:  NewClient(env, "github-model-use").readModelUse,
	}}
}

func (g Client) readRepository(ctx context.Context, t signals.Target, result *signals.Result) error {
	repo, sightings, err := g.Describe(ctx, t.Link("github"))
	result.Sightings = sightings
	if err != nil || repo.Stars == nil {
		return err
	}
	result.AddCount(starsSignal, repo.Stars)
	result.AddCount(forksSignal, repo.Forks)

	path := repositoryPath(sightings[len(sightings)-1].Record)
	contributors, err := g.count(ctx, path+"/contributors", url.Values{"anon": {"1"}})
	if err != nil && !source.HasStatus(err, http.StatusForbidden) { // GitHub does not count a very large project's
		return err
	}
	result.AddCount(contributorsSignal, contributors)
	commits, err := g.count(ctx, path+"/commits", url.Values{"since": {result.At.Add(-7 * day).Format(time.RFC3339)}})
	if source.HasStatus(err, http.StatusConflict) { // an empty repository
		commits, err = new(0), nil
	}
	result.AddCount(commitsSignal, commits)
	return err
}

var lastPage = regexp.MustCompile(`[?&]page=(\d{1,9})[^>]*>;\s*rel="last"`)

// count reads a list's length from the number of its pages. It is never conditional: the ETag covers the first row only.
func (g Client) count(ctx context.Context, path string, query url.Values) (*int, error) {
	query.Set("per_page", "1")
	answer, err := g.Get(ctx, path, query, "")
	if err != nil {
		return nil, err
	}
	if last := lastPage.FindStringSubmatch(answer.Header.Get("Link")); last != nil {
		pages, err := strconv.Atoi(last[1])
		return &pages, err
	}
	if answer.Status == http.StatusNoContent {
		return new(0), nil
	}
	if nextPage(answer) != nil {
		return nil, nil
	}
	list, err := source.DecodeJSON[[]struct{}](answer)
	if err != nil {
		return nil, err
	}
	return new(len(list)), nil
}

func (g Client) readModelUse(ctx context.Context, t signals.Target, result *signals.Result) error {
	found, err := source.GetJSON[SearchResult](ctx, g.API, "/search/repositories", url.Values{
		"q": {`"` + t.Name() + `" in:name,readme`}, "per_page": {"1"},
	})
	if err == nil && !found.Incomplete {
		result.AddCount(modelUseSignal, found.Total)
	}
	return err
}
