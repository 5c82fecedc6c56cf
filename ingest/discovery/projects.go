// Package discovery finds agents and models, and collects their signals.
package discovery

import (
	"context"
	"slices"
	"sync"
	"time"

	"assay/ingest/source"
	"assay/internal/curate/admission"
	"assay/internal/domain/fact"
)

// Projects is what the sources of one process share.
type Projects struct {
	env             source.Env
	deriver         Deriver
	targets         targetList
	arxivConnection sync.Mutex
}

// Jobs lists the discovery sources, the admission pass, the collectors and the leaderboards.
func Jobs(env source.Env, deriver Deriver) []source.Job {
	p := &Projects{env: env, deriver: deriver}
	return slices.Concat(p.githubSources(), p.packageSources(), p.mentionSources(), p.modelSources(), []source.Job{
		{Name: "mcp-links", Every: time.Hour, OnByDefault: true, Read: p.linkServers},
		{Name: "admission", Every: 5 * time.Minute, OnByDefault: true, Read: p.admit},
	})
}

// collecting makes a collector's source. It is on when the first source of its family is.
func (p *Projects) collecting(name, family string, c collector) source.Job {
	if c.targets == nil {
		c.targets = p.entities
	}
	return source.Job{Name: name, Every: collectEvery, OnByDefault: p.env.Config.SourceOn(family, false), Read: p.collect(c)}
}

func linkedTo(prefix string) func(target) bool {
	return func(t target) bool { return t.link(prefix) != "" }
}

func hasTerm(t target) bool      { return t.term() != "" }
func isRepository(t target) bool { return t.id.Prefix() == "github" }

func (p *Projects) githubSources() []source.Job {
	settings := p.env.Config.Discovery.WithDefaults()
	return []source.Job{
		{Name: "github", Every: 6 * time.Hour, Read: p.search(settings.Queries.GitHub, p.github("github").searchPage(*settings.MinStars))},
		p.collecting("github-lookup", "github", collector{refresh: day, targets: p.undescribed, wants: isRepository, read: p.github("github-lookup").lookUp}),
		p.collecting("github-signals", "github", collector{refresh: time.Hour, wants: linkedTo("github"), read: p.github("github-signals").readRepository}),
		p.collecting("github-upkeep", "github", collector{refresh: day, wants: isRepository, read: p.github("github-upkeep").readUpkeep}),
		p.collecting("github-model-use", "github", collector{
			refresh: day, read: p.github("github-model-use").readModelUse,
			wants: func(t target) bool { return t.id.Kind() == fact.FoundationModel && hasTerm(t) },
		}),
	}
}

func (p *Projects) packageSources() []source.Job {
	n, py := p.npm(), p.pypi()
	needing := func(a api, s source.Job) source.Job {
		if a.base == "" {
			s.Missing = "set sources." + s.Name + ".url in the config file"
		}
		return s
	}
	return []source.Job{
		needing(n.search, source.Job{Name: "npm", Every: day, Read: p.search(p.env.Config.Discovery.WithDefaults().Queries.NPM, n.searchPage)}),
		needing(n.downloads, p.collecting("npm-downloads", "npm", collector{refresh: day, wants: linkedTo("npm"), read: n.readDownloads, check: n.checkWeek})),
		needing(py.index, source.Job{Name: "pypi", Every: 5 * time.Minute, Read: p.search(pypiFeeds, py.feedPage)}),
		p.collecting("pypi-downloads", "pypi", collector{refresh: day + collectEvery, wants: linkedTo("pypi"), read: py.readDownloads}),
	}
}

func (p *Projects) mentionSources() []source.Job {
	queries := p.env.Config.Discovery.WithDefaults().Queries
	return []source.Job{
		{Name: "arxiv", Every: day, Read: p.search(queries.Arxiv, p.arxiv("arxiv").searchPage)},
		p.collecting("arxiv-papers", "arxiv", collector{refresh: day, wants: hasTerm, read: p.arxiv("arxiv-papers").readPapers}),
		{Name: "hacker-news", Every: time.Hour, Read: p.search(queries.HackerNews, p.hackerNews("hacker-news", perMinute(15)).searchPage)},
		p.collecting("hacker-news-signals", "hacker-news", collector{
			refresh: time.Hour, wants: hasTerm, read: p.hackerNews("hacker-news-signals", perMinute(145)).readMentions,
		}),
	}
}

func (p *Projects) admit(ctx context.Context, run *source.Run) error {
	outcome, err := admission.Settle(ctx, p.env.Store, p.env.Clock.Now())
	run.Count(len(outcome.Judgements), len(outcome.Listings)+len(outcome.Aliases), 0)
	if len(outcome.Listings)+len(outcome.Aliases) > 0 {
		p.targets.expire()
	}
	return err
}
