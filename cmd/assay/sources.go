package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/ingest/discovery"
	"assay/ingest/documents"
	"assay/ingest/documents/listings"
	"assay/ingest/documents/publishers"
	"assay/ingest/probe/connections"
	"assay/ingest/registries"
	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/figures/derive"
	"assay/internal/figures/market"
	"assay/internal/publish/rebalance"
)

// sourceJobs lists every source. Making the list needs only env.Config.
func sourceJobs(env source.Env, deriver derive.Deriver) []source.Job {
	return slices.Concat(registries.Jobs(env), discovery.Jobs(env, deriver), []source.Job{
		indexesJob(env, deriver), listings.Job(env), documents.Job(env), publishers.Job(env), connections.Job(env, deriver),
	})
}

// indexesJob logs the rebalances that are due.
func indexesJob(env source.Env, deriver derive.Deriver) source.Job {
	return source.Job{Name: "indexes", Every: 5 * time.Minute, OnByDefault: true, Read: func(ctx context.Context, _ *source.Run) error {
		return rebalance.Log{Market: market.Market{Deriver: deriver, Clock: env.Clock}}.CatchUp(ctx)
	}}
}

func sourceNames() []string {
	var names []string
	for _, job := range sourceJobs(source.Env{Config: &config.Config{}}, derive.Deriver{}) {
		names = append(names, job.Name)
	}
	return names
}

// checkSourceNames refuses the first name that no source has.
func checkSourceNames(names ...string) error {
	known := sourceNames()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown source %q: use one of %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

func (in *installation) sourceJobs() []source.Job {
	return sourceJobs(in.ingestEnv(), derive.Deriver{Store: in.store})
}

// runSources runs the sources that are turned on, each whenever it is due, until ctx ends.
func (in *installation) runSources(ctx context.Context) {
	off := func(job source.Job) bool { return !in.config.SourceOn(job.Name, job.OnByDefault) }
	in.ingestEnv().Serve(ctx, slices.DeleteFunc(in.sourceJobs(), off))
}
