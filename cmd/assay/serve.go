package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"assay/graph"
	"assay/ingest"
	"assay/internal/config"
	"assay/internal/httpapi"
	"assay/internal/metrics"
	"assay/internal/snapshot"
	"assay/internal/usage"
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

// assemble makes the API, has each topic add its routes, and gives the workers.
func (s *server) assemble(ctx context.Context, in *installation) (workers []worker, err error) {
	if s.prepare != nil {
		if workers, err = s.prepare(ctx, in); err != nil {
			return nil, err
		}
	}
	in.snapshots = snapshot.NewSource(in.deriver(), in.clock)
	in.api, in.routes = graph.New(in.graphDependencies()), map[string]http.Handler{}
	for _, t := range topics {
		if t.workers != nil {
			more, err := t.workers(in)
			if err != nil {
				return nil, err
			}
			workers = append(workers, more...)
		}
	}
	return workers, nil
}

func (s *server) run(stop context.Context, in *installation, listener net.Listener) error {
	s.configure(in.config)
	workers, err := s.assemble(stop, in)
	if err != nil {
		return err
	}
	routes := in.httpRoutes()
	if s.role == roleWorker {
		routes.GraphQL = nil
	}
	group, ctx := errgroup.WithContext(stop)
	var background sync.WaitGroup
	group.Go(func() error { return httpapi.Serve(ctx, listener, routes.Handler(), in.log) })
	background.Go(func() { routes.Door.Run(ctx) })
	background.Go(func() { routes.Usage.Run(ctx, in.log) })
	awaitFigures := in.keeper().AwaitCurrent
	if s.role == roleAPI {
		// It serves the last figures that a worker published, however old.
		workers, awaitFigures = nil, func(context.Context) error { return nil }
	} else {
		background.Go(func() { in.keeper().Run(ctx) })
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
	for said := ""; ; time.Sleep(time.Second) {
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
}

func (in *installation) graphDependencies() graph.Dependencies {
	return graph.Dependencies{
		Store: in.store, Redis: in.redis, Deriver: in.deriver(), Snapshots: in.snapshots, Clock: in.clock, Config: in.config, Demo: in.demo,
		ImportRow: ingest.RowImporter(in.store, in.clock),
	}
}

// handle adds a route, behind the keys and rate limits. A topic calls it from its workers function.
func (in *installation) handle(pattern string, handler http.Handler) { in.routes[pattern] = handler }

func (in *installation) httpRoutes() httpapi.Routes {
	measured := metrics.New(in.store, in.redis, in.snapshots, in.clock)
	return httpapi.Routes{
		GraphQL: in.api, More: in.routes, Metrics: measured.Handler(), Observe: measured.Observe,
		Access: in.config.Access, Door: in.door(), Usage: usage.NewCounter(in.store, in.clock), DataAge: httpapi.AgeOf(in.snapshots, in.clock),
	}
}
