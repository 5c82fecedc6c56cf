package main

import (
	"context"
	"errors"
	"net"
	"os"
	"time"

	"assay/ingest/models"
	"assay/ingest/signals/collectors"
	"assay/ingest/standin"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
	"assay/internal/platform/wait"
	"assay/internal/serve/httpapi"
	"assay/internal/sim/demo"
	"assay/internal/sim/simprojects"
	"assay/internal/sim/simservices"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// simulate stores the demo's past, and gives the workers that carry its world on. It changes the configuration.
func simulate(ctx context.Context, in *installation) ([]worker, error) {
	in.log.Info().Msg("loading 35 days of simulated facts")
	now := in.clock.Now()
	for _, load := range []func(context.Context, *store.Store, time.Time) error{demo.Load, demo.LoadEvidence, demo.LoadTerms, demo.LoadTools} {
		if err := load(ctx, in.store, now); err != nil {
			return nil, err
		}
	}
	services, err := simulateServices(ctx, in)
	if err != nil {
		return nil, err
	}
	projects, err := simulateProjects(ctx, in)
	return append(projects, services, func(ctx context.Context) error { return demo.Continue(ctx, in.store, in.clock, now) }), err
}

// simulateServices points the real sources and prober at a world on loopback.
func simulateServices(ctx context.Context, in *installation) (worker, error) {
	world, err := simservices.Start(ctx, in.clock)
	if err != nil {
		return nil, err
	}
	for _, name := range []fact.Source{fact.SourceMCPRegistry, fact.SourceX402Coinbase} {
		overrideSource(in.config, string(name), func(s *config.Source) { *s = config.Source{URL: world.URL, Every: "20s"} })
	}
	in.config.Monitor = config.Monitor{Location: "simulated", AllowLoopback: true}
	in.config.Probes = config.Probes{Enabled: new(true), OnlyHosts: world.Hosts}
	in.config.Watching = config.Watching{Monitors: world.Monitors}
	checks := hostlimit.Gate{Redis: in.redis, OptOuts: in.store.Accounts, Probes: in.store.Facts, Clock: in.clock}
	if err := errors.Join(world.RecordOldPrice(ctx, in.store), checks.OpenNow(ctx)); err != nil {
		world.Close()
		return nil, err
	}
	return world.Run, nil
}

// demoCadences let a visitor watch a project being found, admitted and scored.
var demoCadences = map[string]config.Duration{
	"github": "1m", "huggingface": "1m", "mcp-links": "1m", "admission": "10s",
	"github-lookup": "15s",
}

const demoCollectorCadence config.Duration = "15s"

// simulateProjects serves stand-ins for GitHub and the others, and points the real sources at them.
func simulateProjects(ctx context.Context, in *installation) ([]worker, error) {
	if err := os.Setenv(standin.TokenEnv, "simulated"); err != nil {
		return nil, err
	}
	if err := facts.Listings.Insert(ctx, in.store.DB, simprojects.Links(in.clock.Now())); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	origin := in.clock.Now()
	world := standin.New(in.clock, simprojects.Sample(origin, origin))
	collectors.AddStandIns(world)
	models.AddStandIns(world)
	world.Configure(in.config, "http://"+listener.Addr().String())
	in.config.Discovery.UnpacedLoopback, in.config.Discovery.SkipTags = true, []string{demo.Tag}
	for name, every := range demoCadences {
		overrideSource(in.config, name, func(s *config.Source) { s.Every = every })
	}
	for _, collector := range collectors.All(in.ingestEnv()) {
		every := demoCollectorCadence
		if collector.Family == collector.Name { // it finds no projects, so nobody waits for it
			every = "1m"
		}
		overrideSource(in.config, collector.Name, func(s *config.Source) { s.Every = every })
	}
	return []worker{
		func(ctx context.Context) error { return httpapi.Serve(ctx, listener, world, in.log) },
		func(ctx context.Context) error {
			for wait.On(ctx, in.clock, time.Minute) == nil {
				world.Change(func(content *standin.Content) { *content = simprojects.Sample(origin, in.clock.Now()) })
			}
			return nil
		},
	}, nil
}
