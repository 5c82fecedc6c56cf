// Package collectors lists the upstreams that signals are read from.
package collectors

import (
	"assay/ingest/signals"
	"assay/ingest/signals/arxiv"
	"assay/ingest/signals/github"
	"assay/ingest/signals/hackernews"
	"assay/ingest/signals/huggingface"
	"assay/ingest/signals/npm"
	"assay/ingest/signals/pypi"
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
