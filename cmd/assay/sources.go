package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/graph/resolver"
	"assay/ingest/discovery"
	"assay/ingest/documents"
	"assay/ingest/documents/listings"
	"assay/ingest/documents/publishers"
	"assay/ingest/models"
	"assay/ingest/probe/connections"
	"assay/ingest/registries"
	"assay/ingest/signals"
	"assay/ingest/signals/collectors"
	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/figures/derive"
	"assay/internal/figures/market"
	"assay/internal/publish/rebalance"
)

// sourceJobs lists every source. Making the list needs only env.Config.
func sourceJobs(env source.Env, deriver derive.Deriver) []source.Job {
	targets := signals.NewTargetList(env, deriver)
	jobs := slices.Concat(registries.Jobs(env), discovery.Jobs(env, targets), models.Jobs(env, targets))
	for _, collector := range collectors.All(env) {
		jobs = slices.Insert(jobs, endOfFamily(jobs, collector.Family), collector.Job(env, targets))
	}
	return slices.Concat(jobs, discovery.LocalJobs(env, targets), []source.Job{
		indexesJob(env, deriver), listings.Job(env), documents.Job(env), publishers.Job(env), connections.Job(env, deriver),
	})
}

// endOfFamily is the index after a family's last source, so that the help lists a family together.
func endOfFamily(jobs []source.Job, family string) int {
	for i, job := range slices.Backward(jobs) {
		if strings.HasPrefix(job.Name, family) {
			return i + 1
		}
	}
	return len(jobs)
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

// knownSources says what the status page needs to know of each source.
func (in *installation) knownSources() []resolver.Source {
	unconfigured := sourceJobs(source.Env{Config: &config.Config{}}, derive.Deriver{})
	var known []resolver.Source
	for _, job := range in.sourceJobs() {
		internal := slices.ContainsFunc(unconfigured, func(j source.Job) bool { return j.Name == job.Name && j.OnByDefault })
		known = append(known, resolver.Source{Name: job.Name, On: in.config.SourceOn(job.Name, job.OnByDefault), Internal: internal})
	}
	return known
}

// runSources runs the sources that are turned on, each whenever it is due, until ctx ends.
func (in *installation) runSources(ctx context.Context) {
	off := func(job source.Job) bool { return !in.config.SourceOn(job.Name, job.OnByDefault) }
	in.ingestEnv().Serve(ctx, slices.DeleteFunc(in.sourceJobs(), off))
}
