package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"assay/internal/config"
	"assay/internal/figures/snapshot"
	"assay/internal/platform/wait"
	"assay/internal/serve/httpapi"
	"assay/internal/serve/metrics"
)

// A process has both roles unless it is given one.
const roleAll, roleAPI, roleWorker = "all", "api", "worker"

// server is what serve and demo have in common.
type server struct {
	address   string
	live      bool
	role      string
	rateLimit *int                                                   // nil leaves it to the configuration
	prepare   func(context.Context, *installation) ([]worker, error) // may be nil
	ready     func(baseURL string)
}

func newServeCommand(g *globals) *cobra.Command {
	s := &server{}
	s.ready = func(baseURL string) {
		if s.role == roleWorker {
			g.log.Info().Msgf("working; metrics are at %s/metrics", baseURL)
		} else {
			g.log.Info().Msgf("serving %s/graphql", baseURL)
		}
	}
	command := s.command(g, "serve", "Run the API, the rollups and the workers")
	command.Flags().BoolVar(&s.live, "live", false, "read every public source and probe what they list")
	g.declareAnalystUser(command.Flags())
	command.Flags().StringVar(&s.role, "role", roleAll, "all, api (only answer requests) or worker (only compute the figures, read sources and probe)")
	return command
}

func (s *server) command(g *globals, name, short string) *cobra.Command {
	var rateLimit uint32
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		if s.role = strings.ToLower(cmp.Or(s.role, roleAll)); s.role != roleAll && s.role != roleAPI && s.role != roleWorker {
			return errors.New("--role must be all, api or worker")
		}
		if command.Flags().Changed("rate-limit") {
			s.rateLimit = new(int(rateLimit))
		}
		// First, so that a taken port is reported before anything slow.
		listener, err := new(net.ListenConfig).Listen(command.Context(), "tcp", s.address)
		if err != nil {
			return fmt.Errorf("%w: choose another address with --listen", err)
		}
		defer func() { _ = listener.Close() }()
		settings, err := config.Load(g.configFile)
		if err == nil && !g.demo {
			err = s.checkWatching(g, settings, settings, listener)
		}
		if err != nil {
			return err
		}
		return g.with(command, func(in *installation) error { return s.run(command.Context(), in, listener) })
	}}
	command.Flags().StringVar(&s.address, "listen", "127.0.0.1:8080", "the `ADDR` to serve on")
	command.Flags().Uint32Var(&rateLimit, "rate-limit", 0, "allow `N` requests a minute to each caller without a key, or with 0 any number (default 120)")
	return command
}

func (s *server) configure(settings *config.Config) {
	settings.Live = s.live
	if limit := &settings.Access.WithoutKey; s.rateLimit != nil {
		limit.PerMinute = s.rateLimit
		if *s.rateLimit == 0 && limit.PerDay == nil {
			limit.PerDay = s.rateLimit
		}
	}
}

func (s *server) run(stop context.Context, in *installation, listener net.Listener) (err error) {
	s.configure(in.config)
	limitMemory(in.log)
	var workers []worker
	if s.prepare != nil {
		if workers, err = s.prepare(stop, in); err != nil {
			return err
		}
	}
	in.snapshots = snapshot.NewLoader(in.deriver(), in.clock)
	measured := metrics.New(in.store, in.redis, in.snapshots, in.clock)
	in.current = config.NewCurrent(in.config)
	defer s.reloadOnHangUp(in, listener)()
	if s.role != roleAPI {
		workers = append(workers, in.watchers(listener, measured)...)
	}
	routes, err := in.httpRoutes(measured)
	if err != nil {
		return err
	}
	if s.role == roleWorker {
		routes.GraphQL = nil
	} else {
		in.snapshots.KeepIndexed()
	}
	group, ctx := errgroup.WithContext(stop)
	var background sync.WaitGroup
	group.Go(func() error { return httpapi.Serve(ctx, listener, routes.Handler(), in.log) })
	background.Go(func() { in.showPresence(ctx) })
	background.Go(func() { routes.Auth.Run(ctx) })
	background.Go(func() { routes.Usage.Run(ctx, in.log) })
	// The API alone serves the last figures that a worker published, however old.
	awaitFigures := func(context.Context) error { return nil }
	if s.role != roleAPI {
		keeper := in.refreshWorker()
		keeper.ObserveCheck = measured.ObserveCarryOver
		workers = append(workers, in.workers()...)
		awaitFigures = func(ctx context.Context) error { return cmp.Or(in.trackIncidents(ctx), keeper.AwaitCurrent(ctx)) }
		background.Go(func() { keeper.Run(ctx) })
	}
	if in.loadFirstSnapshot(ctx, awaitFigures) {
		s.ready("http://" + listener.Addr().String())
		for _, work := range workers {
			group.Go(func() error { return work(ctx) })
		}
		in.snapshots.Follow(ctx, in.log)
	}
	err = group.Wait()
	background.Wait()
	if stop.Err() == nil {
		return err
	}
	in.log.Info().Msg("stopped")
	return nil
}

// loadFirstSnapshot is false if ctx ended before there were figures to serve.
func (in *installation) loadFirstSnapshot(ctx context.Context, awaitFigures func(context.Context) error) bool {
	said := ""
	for range wait.Rounds(ctx, time.Second) {
		err := awaitFigures(ctx)
		if err == nil {
			err = in.snapshots.Load(ctx)
		}
		if _, absent := in.snapshots.Current(); err == nil && absent != nil {
			err = errors.New("no worker has computed any: start `assay serve --role worker`")
		}
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		if err.Error() != said {
			said = err.Error()
			in.log.Warn().Err(err).Msg("cannot load the figures yet")
		}
	}
	return false
}
