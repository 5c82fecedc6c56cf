// Package collectors lists the upstreams that signals are read from.
package collectors

import (
	"assay/ingest/signals"
	"assay/ingest/signals/arxiv"
	"assay/ingest/signals/bluesky"
	"assay/ingest/signals/crates"
	"assay/ingest/signals/discord"
	"assay/ingest/signals/docker"
	"assay/ingest/signals/github"
	"assay/ingest/signals/hackernews"
	"assay/ingest/signals/huggingface"
	"assay/ingest/signals/mastodon"
	"assay/ingest/signals/news"
	"assay/ingest/signals/npm"
	"assay/ingest/signals/openrouter"
	"assay/ingest/signals/producthunt"
	"assay/ingest/signals/pypi"
	"assay/ingest/signals/reddit"
	"assay/ingest/signals/stackoverflow"
	"assay/ingest/signals/wikipedia"
	"assay/ingest/source"
	"assay/ingest/standin"
)

var upstreams = []signals.Upstream{
	arxiv.Upstream,
	github.Upstream,
	hackernews.Upstream,
	huggingface.Upstream,
	npm.Upstream,
	pypi.Upstream,
	openrouter.Upstream,
	crates.Upstream,
	docker.Upstream,
	stackoverflow.Upstream,
	wikipedia.Upstream,
	discord.Upstream,
	news.Upstream,
	mastodon.Upstream,
	bluesky.Upstream,
	producthunt.Upstream,
	reddit.Upstream,
}

// All lists the collectors. Making the list needs only env.Config.
func All(env source.Env) []signals.Collector {
	var all []signals.Collector
	for _, upstream := range upstreams {
		all = append(all, upstream.Collectors(env)...)
	}
	return all
}

// AddStandIns adds every upstream's stand-in to a world.
func AddStandIns(world *standin.World) {
	for _, upstream := range upstreams {
		upstream.StandIn(world)
	}
}
