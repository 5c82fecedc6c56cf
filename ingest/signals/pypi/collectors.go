// Package pypi reads signals from PyPI, by way of pypistats.
package pypi

import (
	"context"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/limits/hostlimit"
)

const (
	downloadsSignal signals.Name = "pypi_monthly"
)

// Upstream is PyPI, by way of pypistats.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	c := client{env.API(env.Config.Source("pypi-downloads").Base("https://pypistats.org"), source.ClientConfig{
		Name: "pypistats", Quota: hostlimit.Quota{Requests: 1, Per: 2100 * time.Millisecond}, Throttled: source.WaitAfter429,
	})}
	return []signals.Collector{{
		Name: "pypi-downloads", Family: "pypi", Downloads: []signals.Name{downloadsSignal}, NeverEarly: true,
		Wants: signals.LinkedTo("pypi"), Read: c.readDownloads,
	}}
}

type client struct{ stats source.API }

func (p client) readDownloads(ctx context.Context, t signals.Target, result *signals.Result) error {
	return result.AddHighest(downloadsSignal, t.Links("pypi"), func(name string) (*int, error) {
		recent, err := source.GetJSON[struct {
			Data struct {
				LastWeek  int  `json:"last_week"`
				LastMonth *int `json:"last_month"`
			} `json:"data"`
		}](ctx, p.stats, "/api/packages/"+source.PathSegment(name)+"/recent", nil)
		if month := recent.Data.LastMonth; month != nil && *month < recent.Data.LastWeek {
			return nil, err // pypistats gives 0 for a period that it has not summed
		}
		return recent.Data.LastMonth, err
	})
}
