package main

import (
	"context"
	"os"
	"os/exec"

	"assay/bench/internal/probing"
)

// fullProbes is how many each side makes at full size. It is half an hour's work.
const fullProbes = 60_000

func (s *stand) measureProbing(ctx context.Context) error {
	const work = "probes, stored"
	count := int(fullProbes * s.results.share)
	dir, err := os.MkdirTemp(s.scratch, "probing-")
	if err != nil {
		return err
	}
	// Servers of its own, since the prober would dial what the loaded world lists.
	servers, err := attach(ctx, dir)
	if err != nil {
		return err
	}
	defer servers.Close()
	ours, err := probing.Assay(ctx, dir, probing.Data{ClickHouseDSN: servers.ClickHouseDSN, RedisURL: servers.RedisURL}, count)
	if err != nil {
		return err
	}
	if path, _ := exec.LookPath(probing.BlackboxProgram); path == "" {
		s.results.state(work, perSecond("probes"), ours.PerSecond, target{})
		s.results.skip("probes by blackbox_exporter", "install "+probing.BlackboxProgram)
		return nil
	}
	theirs, err := probing.Blackbox(ctx, dir, count)
	if err == nil {
		s.results.compare(work, perSecond("probes"), ours.PerSecond, theirs.PerSecond, atLeast(1.5))
	}
	return err
}
