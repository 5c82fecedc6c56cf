// Package discovery finds agents and models: it searches for candidates, and runs their admission.
package discovery

import (
	"context"
	"time"

	"assay/ingest/signals"
	"assay/ingest/signals/arxiv"
	"assay/ingest/signals/github"
	"assay/ingest/signals/hackernews"
	"assay/ingest/source"
	"assay/internal/curate/admission"
)

const day = 24 * time.Hour

type discoverer struct {
	env     source.Env
	targets *signals.TargetList
}

// Jobs lists the sources that look for candidates outside.
func Jobs(env source.Env, targets *signals.TargetList) []source.Job {
	d := discoverer{env, targets}
	settings := env.Config.Discovery.WithDefaults()
	repositories := searchGitHub(github.NewClient(env, "github"), *settings.MinStars)
	packages, projects := newNPMSearch(env), newPyPISearch(env)
	papers := arxivSearch{arxiv.NewClient(env, "arxiv")}
	stories := hackerNewsSearch{hackernews.NewClient(env, "hacker-news", source.PerMinute(15))}
	return []source.Job{
		{Name: "github", Every: 6 * time.Hour, Read: d.search(settings.Queries.GitHub, repositories)},
		d.lookup(),
		{Name: "npm", Every: day, Missing: packages.search.Missing("npm"), Read: d.search(settings.Queries.NPM, packages.searchPage)},
		{Name: "pypi", Every: 5 * time.Minute, Missing: projects.index.Missing("pypi"), Read: d.search(pypiFeeds, projects.feedPage)},
		{Name: "arxiv", Every: day, Read: d.search(settings.Queries.Arxiv, papers.searchPage)},
		{Name: "hacker-news", Every: time.Hour, Read: d.search(settings.Queries.HackerNews, stories.searchPage)},
		{Name: "huggingface", Every: trendingSignal.Interval(), Read: d.readTrending},
	}
}

// LocalJobs lists the sources that work from what is stored, and contact nobody.
func LocalJobs(env source.Env, targets *signals.TargetList) []source.Job {
	d := discoverer{env, targets}
	return []source.Job{
		{Name: "mcp-links", Every: listedSignal.Interval(), OnByDefault: true, Read: d.linkServers},
		{Name: "admission", Every: 5 * time.Minute, OnByDefault: true, Read: d.admit},
	}
}

func (d discoverer) admit(ctx context.Context, run *source.Run) error {
	outcome, err := admission.Run(ctx, d.env.Store, d.env.Clock.Now())
	stored := len(outcome.Listings) + len(outcome.Aliases)
	run.Count(len(outcome.Judgements), stored, 0)
	if stored > 0 {
		d.targets.Expire()
	}
	return err
}
