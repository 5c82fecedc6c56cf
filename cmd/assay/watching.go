package main

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"assay/graph"
	"assay/ingest/probe/monitors"
	"assay/internal/config"
	"assay/internal/figures/incidents"
	"assay/internal/platform/wait"
	"assay/internal/publish/alert"
	"assay/internal/publish/alert/targets"
	"assay/internal/serve/metrics"
)

// checkWatching refuses monitors and alerts that this server cannot run, or should not show. inForce is what it started with.
func (s *server) checkWatching(g *globals, read, inForce *config.Config, listener net.Listener) error {
	_, err := graph.AlertFilters(read)
	if s.role != roleAPI { // the API alone needs no secret
		err = errors.Join(err, read.CheckSecrets())
		for i := 0; i < len(read.Alerts) && err == nil; i++ {
			_, err = targets.Of(read, i, g.clock)
		}
	}
	if address, isTCP := listener.Addr().(*net.TCPAddr); err == nil && isTCP && !address.IP.IsLoopback() {
		err = read.CheckExposure(inForce)
	}
	return err
}

// watchers are the workers that check the monitors, track incidents and send alerts. Each wakes the next.
func (in *installation) watchers(listener net.Listener, measured *metrics.Metrics) []worker {
	tracker := &incidents.Tracker{Store: in.store, Woken: wait.NewSignal(), Changed: wait.NewSignal()}
	runner := monitors.Runner{Env: in.ingestEnv(), Metrics: monitors.NewMetrics(), Stored: tracker.Woken}
	alerts := &alert.Service{
		Store: in.store, Redis: in.redis, Snapshots: in.snapshots, Clock: in.clock, Log: in.log, Config: in.current, Filters: graph.AlertFilters,
		Metrics: alert.NewMetrics(), BaseURL: cmp.Or(in.config.Site.URL, ownURL(listener)), Woken: tracker.Changed,
	}
	measured.More = slices.Concat(measured.More, runner.Metrics.Collectors(), alerts.Metrics.Collectors())
	in.describeWatching(in.config)
	pause := 5 * time.Second
	if len(in.config.Monitors)+len(in.config.Alerts) > 0 {
		pause = time.Second // someone may be waiting for a notice
	}
	return []worker{
		func(ctx context.Context) error { runner.Run(ctx); return nil },
		func(ctx context.Context) error { tracker.Run(ctx, in.redis, pause, in.log); return nil },
		func(ctx context.Context) error { alerts.Run(ctx); return nil },
	}
}

// ownURL is the best guess at where this server's pages are.
func ownURL(listener net.Listener) string {
	address, isTCP := listener.Addr().(*net.TCPAddr)
	if name, err := os.Hostname(); err == nil && isTCP && address.IP.IsUnspecified() {
		return "http://" + net.JoinHostPort(name, strconv.Itoa(address.Port))
	}
	return "http://" + listener.Addr().String()
}

func (in *installation) describeWatching(c *config.Config) {
	if len(c.Monitors)+len(c.Alerts) == 0 || in.demo {
		return
	}
	in.log.Info().Int("monitors", len(c.Monitors)).Int("alerts", len(c.Alerts)).Msg("watching")
	unchecked := c.Alerted()
	for _, m := range c.Monitors {
		delete(unchecked, m.ID)
	}
	for id := range unchecked {
		if !id.Kind().Scored() && !c.ProbesOn() {
			in.log.Warn().Str("entity", string(id)).Msg("an alert names a service that nothing checks: add it to monitors, or set probes.enabled")
		}
	}
	for _, a := range c.Alerts {
		if a.Entities == nil && a.Filter == nil && len(c.Monitors) == 0 {
			in.log.Warn().Str("alert", a.Name).Msg("an alert without entities or a filter is about the monitors, and there are none")
		}
	}
}

// reloadOnHangUp reads the monitors and alerts again at each SIGHUP, until stop is called. A bad file changes nothing.
func (s *server) reloadOnHangUp(in *installation, listener net.Listener) (stop func()) {
	if in.configFile == "" || in.demo {
		return func() {}
	}
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	go func() {
		for range hangUps {
			read, err := config.Load(in.configFile)
			if err == nil {
				read = in.config.WithWatchingOf(read)
				err = s.checkWatching(in.globals, read, in.config, listener)
			}
			if err != nil {
				in.log.Error().Err(err).Msg("the config file was not taken, so the monitors and alerts stay as they were")
				continue
			}
			in.current.Set(read)
			in.log.Info().Msg("read the monitors and alerts again; other settings need a restart")
			in.describeWatching(read)
		}
	}()
	return func() {
		signal.Stop(hangUps)
		close(hangUps)
	}
}

// trackIncidents brings the incidents up to the stored probes, for what reads them before any worker has.
func (in *installation) trackIncidents(ctx context.Context) error {
	return (&incidents.Tracker{Store: in.store}).Advance(ctx)
}
