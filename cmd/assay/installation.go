package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/spf13/cobra"

	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/figures/derive"
	"assay/internal/figures/refresh"
	"assay/internal/figures/snapshot"
	"assay/internal/limits/access"
	"assay/internal/platform/embedded"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
)

// installation is the opened data, with what a command needs to work on it.
type installation struct {
	*globals
	config  *config.Config
	servers *embedded.Servers // its fields are empty for an outside server
	store   *store.Store
	redis   *redis.Client

	snapshots *snapshot.Loader // set by serve before it starts the workers, and by currentSnapshots
	current   *config.Current  // set by serve
}

// with opens and migrates the data that the flags name, for as long as use runs.
func (g *globals) with(command *cobra.Command, use func(*installation) error) error {
	return g.withServers(command, func(in *installation) error {
		if err := in.openStore(command.Context()); err != nil {
			return err
		}
		defer in.watchAnalyst(command.Context())()
		return use(in)
	})
}

// withServers is with, but leaves the store unopened.
func (g *globals) withServers(command *cobra.Command, use func(*installation) error) error {
	ctx, in := command.Context(), g.unopened()
	defer in.close()
	err := in.open(ctx)
	if err == nil {
		err = use(in)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted")
	case clickhouse.DiskFull(err):
		return fmt.Errorf("the disk is full; what was stored before is safe, so make room and run this again: %w", err)
	}
	return err
}

func (g *globals) unopened() *installation {
	return &installation{globals: g, servers: &embedded.Servers{}}
}

func (in *installation) open(ctx context.Context) error {
	if err := in.loadConfig(); err != nil {
		return err
	}
	if err := in.startServers(ctx); err != nil {
		return err
	}
	if err := in.openRedis(ctx); err != nil {
		return err
	}
	return in.checkSameRedis(ctx)
}

func (in *installation) loadConfig() (err error) {
	if in.config, err = config.Load(in.configFile); err != nil {
		return err
	}
	if err := checkSourceNames(slices.Sorted(maps.Keys(in.config.Sources))...); err != nil {
		return fmt.Errorf("%s: %w", in.configFile, err)
	}
	return nil
}

func (in *installation) startServers(ctx context.Context) error {
	if in.demo && in.clickHouse+in.redisURL != "" {
		return errors.New("the demo keeps its simulated data apart from yours: leave out --clickhouse and --redis")
	}
	if in.cluster != "" && in.clickHouse == "" {
		return errors.New("--clickhouse-cluster needs --clickhouse, with one of the cluster's hosts")
	}
	if err := in.readPasswords(); err != nil {
		return err
	}
	if in.clickHouse == "" || in.redisURL == "" {
		return in.attach(ctx)
	}
	return nil
}

func (in *installation) dsn() string {
	return clickhouse.OnCluster(cmp.Or(in.clickHouse, in.servers.ClickHouseDSN), in.cluster)
}

func (in *installation) openStore(ctx context.Context) (err error) {
	if in.store, err = store.Open(ctx, in.dsn()); err != nil {
		return err
	}
	return in.store.DB.CheckWhole(ctx)
}

func (in *installation) openRedis(ctx context.Context) error {
	options, err := redis.ParseURL(cmp.Or(in.redisURL, in.servers.RedisURL))
	if err != nil {
		return errors.New("--redis is not of the form redis://:PASSWORD@HOST:6379/0")
	}
	logging.Disable() // its callers report what fails
	options.ContextTimeoutEnabled = true
	in.redis = redis.NewClient(options)
	if err := in.redis.Ping(ctx).Err(); err != nil {
		return fmt.Errorf("cannot reach Redis at %s (check --redis): %w", options.Addr, err)
	}
	return nil
}

func (in *installation) attach(ctx context.Context) error {
	dir, err := in.dataDir()
	if err != nil {
		return err
	}
	servers, err := embedded.Attach(ctx, embedded.Options{
		Dir: dir, ClickHouse: in.clickHouse == "", Redis: in.redisURL == "",
		TCPPort: int(in.tcpPort), HTTPPort: int(in.httpPort), AnalystViews: clickhouse.AnalystViews(), Log: in.log,
	})
	if err == nil {
		in.servers = servers
	}
	return err
}

func (in *installation) close() {
	if in.redis != nil {
		_ = in.redis.Close()
	}
	if in.store != nil {
		_ = in.store.Close()
	}
	in.servers.Close()
}

func (in *installation) ingestEnv() source.Env {
	return source.Env{Store: in.store, Redis: in.redis, Clock: in.clock, Log: in.log, Config: in.config, Current: in.current}
}

func (in *installation) authenticator() *access.Authenticator {
	return access.NewAuthenticator(in.store.Accounts, in.redis, in.clock, in.config.Access, in.log)
}

func (in *installation) deriver() derive.Deriver {
	return derive.Deriver{Store: in.store, Republish: in.config.Listings.Republish}
}

func (in *installation) refreshWorker() refresh.Worker {
	k := refresh.Worker{Deriver: in.deriver(), Redis: in.redis, Clock: in.clock, Log: in.log}
	if in.snapshots != nil {
		k.Reader = in.snapshots
	}
	return k
}

// currentSnapshots is for a command other than serve that needs the figures.
func (in *installation) currentSnapshots(ctx context.Context) (*snapshot.Loader, error) {
	in.snapshots = snapshot.NewLoader(in.deriver(), in.clock)
	if err := in.refreshWorker().CatchUp(ctx, false); err != nil {
		return nil, err
	}
	return in.snapshots, in.snapshots.Load(ctx)
}
