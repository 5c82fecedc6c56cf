package ingest

import (
	"context"

	"github.com/jonboulle/clockwork"

	"assay/ingest/probe"
	"assay/ingest/probe/schedule"
	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/domain/service"
)

// RunProber checks this worker's share of the listed services until ctx ends. It returns at once if probing is off.
func RunProber(ctx context.Context, env Env) {
	if env.Config.ProbesOn() {
		schedule.Serve(ctx, source.Env(env))
	}
}

// ProbeResult is the outcome of one check.
type ProbeResult = probe.Result

// Probe runs one check and stores nothing.
func Probe(ctx context.Context, c *config.Config, clock clockwork.Clock, check service.Check) ProbeResult {
	return probe.New(c, clock).Run(ctx, check)
}
