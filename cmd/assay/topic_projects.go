package main

import (
	"context"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/demo"
	"assay/internal/httpapi"
	"assay/internal/simprojects"
)

var projectTopic = topic{
	commands: func(g *globals) []*cobra.Command {
		return []*cobra.Command{newCandidatesCommand(g), newReviewCommand(g), newUnmatchedCommand(g)}
	},
	demo: simulateProjects,
}

// demoCadences let a visitor watch a project being found, admitted and scored.
var demoCadences = map[string]time.Duration{
	"github": time.Minute, "huggingface": time.Minute, "mcp-links": time.Minute, "admission": 10 * time.Second,
	"github-lookup": 15 * time.Second, "github-signals": 15 * time.Second, "github-upkeep": 15 * time.Second,
	"github-model-use": 15 * time.Second, "huggingface-signals": 15 * time.Second, "npm-downloads": 15 * time.Second,
	"pypi-downloads": 15 * time.Second, "arxiv-papers": 15 * time.Second, "hacker-news-signals": 15 * time.Second,
}

// simulateProjects serves stand-ins for GitHub and the others, and points the real sources at them.
func simulateProjects(ctx context.Context, in *installation) ([]worker, error) {
	if err := os.Setenv(simprojects.TokenEnv, "simulated"); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	simprojects.Configure(in.config, "http://"+listener.Addr().String())
	in.config.Discovery.UnpacedLoopback, in.config.Discovery.SkipTags = true, []string{demo.Tag}
	for name, every := range demoCadences {
		source := in.config.Source(name)
		source.Every, in.config.Sources[name] = every, &source
	}
	origin := in.clock.Now()
	world := simprojects.New(in.clock, simprojects.Sample(origin, origin))
	return []worker{
		func(ctx context.Context) error { return httpapi.Serve(ctx, listener, world.Handler(false), in.log) },
		func(ctx context.Context) error {
			for {
				select {
				case <-ctx.Done():
					return nil
				case now := <-in.clock.After(time.Minute):
					world.Change(func(content *simprojects.Content) { *content = simprojects.Sample(origin, now) })
				}
			}
		},
	}, nil
}
