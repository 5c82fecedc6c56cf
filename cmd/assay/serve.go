package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"assay/graph"
	"assay/ingest"
	"assay/internal/derive"
	"assay/internal/httpapi"
	"assay/internal/snapshot"
)

// server is what serve and demo have in common.
type server struct {
	address string
	live    bool
	prepare func(context.Context, *installation) ([]worker, error) // may be nil
	ready   func(baseURL string)
}

func newServeCommand(g *globals) *cobra.Command {
	s := &server{ready: func(baseURL string) { g.log.Info().Msgf("serving %s/graphql", baseURL) }}
	command := s.command(g, "serve", "Run the API, the rollups and the workers")
	command.Flags().BoolVar(&s.live, "live", false, "read every public source and probe what they list")
	return command
}

func (s *server) command(g *globals, name, short string) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		// First, so that a taken port is reported before anything slow.
		listener, err := new(net.ListenConfig).Listen(command.Context(), "tcp", s.address)
		if err != nil {
			return fmt.Errorf("%w: choose another address with --listen", err)
		}
		defer func() { _ = listener.Close() }()
		return g.with(command, func(in *installation) error { return s.run(command.Context(), in, listener) })
	}}
	command.Flags().StringVar(&s.address, "listen", "127.0.0.1:8080", "the `ADDR` to serve on")
	return command
}

func (s *server) run(stop context.Context, in *installation, listener net.Listener) error {
	in.config.Live = s.live
	var workers []worker
	if s.prepare != nil {
		var err error
		if workers, err = s.prepare(stop, in); err != nil {
			return err
		}
	}
	keeper := in.keeper()
	in.snapshots = snapshot.NewSource(keeper.Deriver, in.clock)
	in.api, in.routes = graph.New(in.graphDependencies()), map[string]http.Handler{}
	for _, t := range topics {
		if t.workers != nil {
			more, err := t.workers(in)
			if err != nil {
				return err
			}
			workers = append(workers, more...)
		}
	}

	group, ctx := errgroup.WithContext(stop)
	group.Go(func() error { return httpapi.Serve(ctx, listener, in.handler(), in.log) })
	group.Go(func() error {
		keeper.Run(ctx)
		return nil
	})
	if in.loadFirstSnapshot(ctx, keeper) {
		s.ready("http://" + listener.Addr().String())
		for _, work := range workers {
			group.Go(func() error { return work(ctx) })
		}
		in.snapshots.Follow(ctx, in.log)
	}
	if err := group.Wait(); stop.Err() == nil {
		return err
	}
	in.log.Info().Msg("stopped")
	return nil
}

// loadFirstSnapshot waits for figures that include all that was stored before the start. It is false if ctx ended first.
func (in *installation) loadFirstSnapshot(ctx context.Context, keeper derive.Keeper) bool {
	for {
		err := keeper.AwaitCurrent(ctx)
		if err == nil {
			err = in.snapshots.Load(ctx)
		}
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		in.log.Warn().Err(err).Msg("cannot load the figures yet")
		time.Sleep(time.Second)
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

func (in *installation) handler() http.Handler {
	return httpapi.Routes{
		GraphQL: in.api,
		More:    in.routes,
		Ready: func() error {
			_, err := in.snapshots.Current()
			return err
		},
	}.Handler()
}
