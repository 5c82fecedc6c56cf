// Package crates reads signals from the registry of Rust crates.
package crates

import (
	"context"
	"net/url"
	"time"

	"assay/ingest/registries/links"
	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
)

const downloadsSignal signals.Name = "crates_downloads_90d"

// Upstream is the registry of Rust crates.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	c := client{env.API(env.Config.Source("crates").Base(""), source.ClientConfig{
		Name: "crates", Quota: hostlimit.Quota{Requests: 1, Per: 1100 * time.Millisecond}, Throttled: source.WaitAfter429,
	})}
	return []signals.Collector{{
		Name: "crates", Family: "crates", Missing: c.registry.Missing("crates"), Downloads: []signals.Name{downloadsSignal},
		Wants: signals.Declaring(links.Crate, downloadsSignal), Read: c.readDownloads,
	}}
}

type client struct{ registry source.API }

func (c client) readDownloads(ctx context.Context, t signals.Target, result *signals.Result) error {
	return result.AddHighest(downloadsSignal, t.Links(string(links.Crate)), func(name string) (*int, error) {
		reply, err := source.GetJSON[struct {
			Crate struct {
				Recent *int `json:"recent_downloads"`
			} `json:"crate"`
		}](ctx, c.registry, "/api/v1/crates/"+source.PathSegment(name), url.Values{"include": {"downloads"}})
		return reply.Crate.Recent, source.RefuseMissing(err, fact.ID(string(links.Crate)+":"+name))
	})
}
