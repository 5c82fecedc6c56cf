package main

import (
	"context"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/config"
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
var demoCadences = map[string]config.Duration{
	"github": "1m", "huggingface": "1m", "mcp-links": "1m", "admission": "10s",
	"github-lookup": "15s", "github-signals": "15s", "github-upkeep": "15s",
	"github-model-use": "15s", "huggingface-signals": "15s", "npm-downloads": "15s",
	"pypi-downloads": "15s", "arxiv-papers": "15s", "hacker-news-signals": "15s",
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
		overrideSource(in.config, name, func(s *config.Source) { s.Every = every })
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
