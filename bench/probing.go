package main

import (
	"context"
	"os"
	"os/exec"

	"assay/bench/internal/probing"
)

// fullProbes is how many each side makes at full size. It is half an hour's work.
const fullProbes = 60_000

func (s *testbed) measureProbing(ctx context.Context) error {
	const work = "probes, stored"
	count := int(fullProbes * s.results.share)
	_, absent := exec.LookPath(probing.BlackboxProgram)
	var ours, theirs float64
	for range s.rounds {
		dir, err := os.MkdirTemp(s.scratch, "probing-")
		if err != nil {
			return err
		}
		m, err := probeAndStore(ctx, dir, count)
		if ours = max(ours, m.PerSecond); err == nil && absent == nil {
			m, err = probing.Blackbox(ctx, dir, count)
			theirs = max(theirs, m.PerSecond)
		}
		if err != nil {
			return err
		}
	}
	if absent == nil {
		s.results.compare(work, perSecond("probes"), ours, theirs)
	} else {
		s.results.state(work, perSecond("probes"), ours)
		s.results.skip("probes by blackbox_exporter", "install "+probing.BlackboxProgram)
	}
	return nil
}

func probeAndStore(ctx context.Context, dir string, count int) (probing.Measurement, error) {
	// Servers of its own, since the prober would dial what the loaded world lists.
	servers, err := attach(ctx, dir)
	if err != nil {
		return probing.Measurement{}, err
	}
	defer servers.Close()
	return probing.Assay(ctx, dir, probing.Data{ClickHouseDSN: servers.ClickHouseDSN, RedisURL: servers.RedisURL}, count)
}
