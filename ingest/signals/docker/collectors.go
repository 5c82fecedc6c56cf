// Package docker reads signals from Docker Hub.
package docker

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"assay/ingest/registries/links"
	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/fact"
)

const pullsSignal signals.Name = "docker_pulls"

// Upstream is Docker Hub.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	c := client{env.API(env.Config.Source("docker").Base(""), source.ClientConfig{
		Name: "docker", Quota: source.PerMinute(60),
		Throttled: func(reply *source.Reply) (time.Duration, bool) {
			until, _ := strconv.ParseFloat(reply.Header.Get("X-Retry-After"), 64) // a Unix time
			return source.Seconds(until - float64(env.Clock.Now().Unix())), reply.Status == http.StatusTooManyRequests
		},
	})}
	return []signals.Collector{{
		Name: "docker", Family: "docker", Missing: c.hub.Missing("docker"), Downloads: []signals.Name{pullsSignal},
		Wants: signals.Declaring(links.Docker, pullsSignal), Read: c.readPulls,
	}}
}

type client struct{ hub source.API }

func (c client) readPulls(ctx context.Context, t signals.Target, result *signals.Result) error {
	return result.AddHighest(pullsSignal, t.Links(string(links.Docker)), func(image string) (*int, error) {
		namespace, name, _ := strings.Cut(image, "/")
		repository, err := source.GetJSON[struct {
			Pulls *int `json:"pull_count"`
		}](ctx, c.hub, "/v2/repositories/"+source.PathSegment(namespace)+"/"+source.PathSegment(name), nil)
		return repository.Pulls, source.RefuseMissing(err, fact.ID(string(links.Docker)+":"+image))
	})
}
