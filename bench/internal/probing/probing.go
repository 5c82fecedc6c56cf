// Package probing measures Assay's prober and Prometheus's blackbox_exporter against the same loopback target.
// Each runs as a process of its own, and opens a connection for every probe.
package probing

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/bench/internal/program"
	"assay/ingest/probe"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/store"
	"assay/internal/store/facts"
)

const patience = 5 * time.Minute

// Measurement is the probes that passed, from the first connection to the target until the last result was had.
type Measurement struct {
	Probes    int
	PerSecond float64
	CPU       time.Duration // of the probing process, its start included
}

// Data names an empty database and an empty Redis.
type Data struct{ ClickHouseDSN, RedisURL string }

// process is a child that ends on SIGTERM.
type process struct {
	command *exec.Cmd
	cancel  context.CancelFunc
	exited  chan struct{}
}

func start(ctx context.Context, env []string, binary string, args ...string) (*process, error) {
	ctx, cancel := context.WithCancel(ctx)
	p := &process{command: exec.CommandContext(ctx, binary, args...), cancel: cancel, exited: make(chan struct{})}
	p.command.Env, p.command.Stderr = append(os.Environ(), env...), os.Stderr
	p.command.Cancel = func() error { return p.command.Process.Signal(syscall.SIGTERM) }
	p.command.WaitDelay = time.Minute
	if err := p.command.Start(); err != nil {
		cancel()
		return nil, err
	}
	go func() {
		_ = p.command.Wait()
		close(p.exited)
	}()
	return p, nil
}

// stop gives the CPU time that the process took.
func (p *process) stop() time.Duration {
	p.cancel()
	<-p.exited
	return p.command.ProcessState.UserTime() + p.command.ProcessState.SystemTime()
}

// await asks until done says so.
func (p *process) await(done func() bool) error {
	for end := time.Now().Add(patience); !done(); {
		select {
		case <-p.exited:
			return fmt.Errorf("%s ended early", p.command.Path)
		case <-time.After(10 * time.Millisecond):
		}
		if time.Now().After(end) {
			return fmt.Errorf("gave up waiting for %s", p.command.Path)
		}
	}
	return nil
}

// Assay lists so many x402 services, each on a host of its own, and has the prober, built into dir, check each once.
// The time ends when ClickHouse has all its results.
func Assay(ctx context.Context, dir string, data Data, probes int) (Measurement, error) {
	binary, err := program.Build(ctx, dir, "assay/bench/internal/probing/prober")
	if err != nil {
		return Measurement{}, err
	}
	t, err := newTarget(ctx)
	if err != nil {
		return Measurement{}, err
	}
	defer t.close()
	st, err := store.Open(ctx, data.ClickHouseDSN)
	if err != nil {
		return Measurement{}, err
	}
	defer func() { _ = st.Close() }()
	listedAt := fact.Moment(time.Now().Add(-time.Minute))
	if err := list(ctx, st, t, probes, listedAt); err != nil {
		return Measurement{}, err
	}
	prober, err := start(ctx, []string{"ASSAY_CLICKHOUSE=" + data.ClickHouseDSN, "ASSAY_REDIS=" + data.RedisURL}, binary)
	if err != nil {
		return Measurement{}, err
	}
	err = prober.await(func() bool { return t.answered.Load() >= int64(probes) })
	var passed int
	var countErr error
	if err == nil {
		err = prober.await(func() bool {
			passed, countErr = countPassed(ctx, st, listedAt)
			return passed >= probes || countErr != nil
		})
	}
	end, cpu := time.Now(), prober.stop()
	if err = errors.Join(err, countErr); err != nil {
		return Measurement{}, err
	}
	return Measurement{Probes: passed, PerSecond: float64(passed) / end.Sub(*t.firstAt.Load()).Seconds(), CPU: cpu}, nil
}

func list(ctx context.Context, st *store.Store, t *target, services int, at time.Time) error {
	if listed, err := st.Facts.ListedServices(ctx); err != nil || len(listed) > 0 {
		return errors.Join(err, errors.New("the prober needs an empty database, or it would dial what is listed there"))
	}
	// Their terms are known, as at every check but a service's first, which asks twice to confirm the recipient.
	settings := &config.Config{}
	settings.Monitor.AllowLoopback = true
	first := probe.New(settings, clockwork.NewRealClock()).Run(ctx, service.Check{URL: t.url(0), Method: service.X402})
	if !first.Passed {
		return fmt.Errorf("the target fails its check: %s", first.Reason)
	}
	t.answered.Store(0)
	t.firstAt.Store(nil)
	listings, terms := make([]fact.Listing, services), make([]fact.Terms, services)
	for i := range listings {
		listings[i] = fact.Listing{Entity: fact.ID("x402:" + t.url(i)), At: at, Source: fact.SourceX402Coinbase}
		terms[i] = fact.Terms{Entity: listings[i].Entity, At: at, Version: first.Challenge.Version, Offers: first.Challenge.Offers}
	}
	return errors.Join(facts.Listings.Insert(ctx, st.DB, listings), facts.Terms.Insert(ctx, st.DB, terms))
}

func countPassed(ctx context.Context, st *store.Store, since time.Time) (int, error) {
	counts, err := st.Facts.CheckCounts(ctx, since, time.Now())
	if err != nil || len(counts) == 0 {
		return 0, err
	}
	if len(counts) != 1 || counts[0].Failed > 0 {
		return 0, fmt.Errorf("not every stored probe passed: %+v", counts)
	}
	return int(counts[0].Passed), nil
}
