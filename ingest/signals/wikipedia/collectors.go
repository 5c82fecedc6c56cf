// Package wikipedia reads signals from Wikipedia's page views.
package wikipedia

import (
	"context"
	"fmt"
	"strings"
	"time"

	"assay/ingest/registries/links"
	"assay/ingest/signals"
	"assay/ingest/source"
)

const viewsSignal signals.Name = "wikipedia_views_30d"

const day = 24 * time.Hour

// Upstream is Wikipedia's page views.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	quota := source.PerMinute(9)
	if env.Config.Monitor.ContactURL != "" { // Wikimedia allows more to a User-Agent with a contact
		quota = source.PerMinute(100)
	}
	c := client{env.API(env.Config.Source("wikipedia").Base("https://wikimedia.org"), source.ClientConfig{Name: "wikipedia", Quota: quota})}
	return []signals.Collector{{
		Name: "wikipedia", Family: "wikipedia", Counters: []signals.Name{viewsSignal},
		Wants: signals.Declaring(links.Wikipedia, viewsSignal), Read: c.readViews,
	}}
}

type client struct{ api source.API }

// readViews ends with the day before yesterday, since yesterday can be late and would then read as a fall.
func (c client) readViews(ctx context.Context, t signals.Target, result *signals.Result) error {
	const compact = "20060102"
	link, last := t.Link(string(links.Wikipedia)), result.At.UTC().Add(-2*day)
	language, title, _ := strings.Cut(link.Name(), "/")
	path := fmt.Sprintf("/api/rest_v1/metrics/pageviews/per-article/%s.wikipedia/all-access/user/%s/daily/%s/%s",
		source.PathSegment(language), source.PathSegment(title), last.Add(-29*day).Format(compact), last.Format(compact))
	reply, err := source.GetJSON[struct {
		Days []struct {
			Views int64 `json:"views"`
		} `json:"items"`
	}](ctx, c.api, path, nil)
	if err != nil || len(reply.Days) == 0 {
		return source.RefuseMissing(err, link)
	}
	var views int64
	for _, d := range reply.Days {
		views += d.Views
	}
	result.Add(viewsSignal, float64(views))
	return nil
}
