// Package npm reads signals from npm.
package npm

import (
	"context"
	"fmt"
	"strings"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/limits/hostlimit"
)

const (
	downloadsSignal signals.Name = "npm_weekly"
)

// Upstream is npm.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	base := ""
	if domain, found := strings.CutPrefix(Registry(env.Config), "https://registry."); found {
		base = "https://api." + domain
	}
	c := client{env.API(env.Config.Source("npm-downloads").Base(base), source.ClientConfig{
		Name: "npm-downloads", Quota: hostlimit.Quota{Requests: 1, Per: 2 * time.Second}, Throttled: source.WaitAfter429,
	})}
	return []signals.Collector{{
		Name: "npm-downloads", Family: "npm", Missing: c.downloads.Missing("npm-downloads"), Downloads: []signals.Name{downloadsSignal},
		Wants: signals.LinkedTo("npm"), Read: c.readDownloads, Check: c.checkWeek,
	}}
}

type client struct{ downloads source.API }

// checkWeek refuses a week with a day on which npm counted nothing at all: every package would seem to have fallen.
func (n client) checkWeek(ctx context.Context, _ []signals.Target) error {
	week, err := source.GetJSON[struct {
		Days []struct {
			Day       string `json:"day"`
			Downloads int64  `json:"downloads"`
		} `json:"downloads"`
	}](ctx, n.downloads, "/downloads/range/last-week", nil)
	if source.EndsRun(ctx, err) {
		return err
	}
	for _, total := range week.Days { // none from a mirror without totals
		if total.Downloads == 0 {
			return fmt.Errorf("npm counted no download of any package on %.10s, so nothing is read while the week has that day", total.Day)
		}
	}
	return nil
}

func (n client) readDownloads(ctx context.Context, t signals.Target, result *signals.Result) error {
	return result.AddHighest(downloadsSignal, t.Links("npm"), func(name string) (*int, error) {
		path := source.PathSegment(name)
		if scope, rest, scoped := strings.Cut(name, "/"); scoped {
			path = source.PathSegment(scope) + "/" + source.PathSegment(rest)
		}
		point, err := source.GetJSON[struct {
			Downloads *int `json:"downloads"`
		}](ctx, n.downloads, "/downloads/point/last-week/"+path, nil)
		return point.Downloads, err
	})
}
