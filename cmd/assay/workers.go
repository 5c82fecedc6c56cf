package main

import (
	"context"

	"assay/ingest/probe/schedule"
	"assay/internal/curate/optout"
	"assay/internal/figures/market"
	"assay/internal/figures/retention"
	"assay/internal/limits/hostlimit"
	"assay/internal/publish/feed"
	"assay/internal/publish/rebalance"
	"assay/internal/publish/report"
	"assay/internal/store/clickhouse"
)

// worker runs until its context ends. An error before that stops the server.
type worker func(context.Context) error

// workers start once there are figures. Each logs its own failures and tries again.
func (in *installation) workers() []worker {
	if in.config.ProbesOn() && in.config.Monitor.ContactURL == "" && !in.demo {
		in.log.Warn().Msg("set monitor.contact_url in the config file, so that the hosts you check can find out how to opt out")
	}
	publisher := in.publisher()
	changes := &feed.Writer{Market: in.market(), Snapshots: in.snapshots}
	removal := retention.Worker{Store: in.store, Clock: in.clock, Days: in.config.Retention.ProbeDays, Pause: retention.Pause, Log: in.log}
	optOuts := optout.Service{
		Gate: &hostlimit.Gate{Redis: in.redis, OptOuts: in.store.Accounts, Probes: in.store.Facts, Clock: in.clock}, Figures: in.snapshots,
		OptOuts: in.store.Accounts, Facts: in.store.Facts, Redis: in.redis, Clock: in.clock, Config: in.config,
	}
	return []worker{
		func(ctx context.Context) error { optOuts.Run(ctx, in.log); return nil },
		func(ctx context.Context) error { in.runSources(ctx); return nil },
		func(ctx context.Context) error { schedule.Serve(ctx, in.ingestEnv()); return nil },
		func(ctx context.Context) error {
			publisher.Run(clickhouse.InBackground(ctx), in.redis, in.log)
			return nil
		},
		func(ctx context.Context) error { changes.Run(ctx, in.redis, in.log); return nil },
		func(ctx context.Context) error { removal.Run(ctx, in.redis); return nil },
	}
}

func (in *installation) publisher() *report.Publisher {
	return &report.Publisher{Market: in.market(), Simulated: in.demo}
}

func (in *installation) market() market.Market {
	return market.Market{Deriver: in.deriver(), Clock: in.clock}
}

func (in *installation) rebalances() rebalance.Log { return rebalance.Log{Market: in.market()} }
