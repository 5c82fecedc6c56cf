package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"assay/ingest"
	"assay/internal/config"
	"assay/internal/fact"
	"assay/internal/simservices"
)

var serviceTopic = topic{
	commands: func(g *globals) []*cobra.Command { return []*cobra.Command{newSyncCommand(g), newProbeCommand(g)} },
	workers:  watchWorkers,
	demo:     simulateServices,
}

func watchWorkers(in *installation) ([]worker, error) {
	if monitor := in.config.Monitor; in.config.ProbesOn() && monitor.ContactURL == "" && !in.demo {
		in.log.Warn().Msg("set monitor.contact_url in the config file, so that the hosts you check can find out how to opt out")
	}
	untilStopped := func(run func(context.Context, ingest.Env)) worker {
		return func(ctx context.Context) error {
			run(ctx, in.ingestEnv())
			return nil
		}
	}
	return []worker{untilStopped(ingest.RunSources), untilStopped(ingest.RunProber)}, nil
}

// overrideSource changes one source's settings, which also turns it on unless the file turns it off.
func overrideSource(c *config.Config, name string, change func(*config.Source)) {
	settings := c.Source(name)
	change(&settings)
	if c.Sources == nil {
		c.Sources = map[string]*config.Source{}
	}
	c.Sources[name] = &settings
}

// simulateServices points the real sources and prober at a world on loopback.
func simulateServices(ctx context.Context, in *installation) ([]worker, error) {
	world, err := simservices.Start(ctx, in.clock)
	if err != nil {
		return nil, err
	}
	for _, name := range []fact.Source{fact.SourceMCPRegistry, fact.SourceX402Coinbase} {
		overrideSource(in.config, string(name), func(s *config.Source) { *s = config.Source{URL: world.URL, Every: "20s"} })
	}
	in.config.Monitor = config.Monitor{Location: "simulated", AllowLoopback: true}
	in.config.Probes = config.Probes{Enabled: new(true), OnlyHosts: world.Hosts}
	if err := errors.Join(world.RecordOldPrice(ctx, in.store), in.ingestEnv().Gate().OpenNow(ctx)); err != nil {
		world.Close()
		return nil, err
	}
	return []worker{world.Run}, nil
}
