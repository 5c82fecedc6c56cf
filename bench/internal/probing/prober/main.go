// Command prober runs the prober as `assay serve` does, but without the refresher and the API beside it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/ingest/probe/schedule"
	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/store"
)

func main() {
	log := zerolog.New(os.Stderr).Level(zerolog.WarnLevel)
	if err := run(log); err != nil {
		log.Fatal().Err(err).Send()
	}
}

func run(log zerolog.Logger) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	options, err := redis.ParseURL(os.Getenv("ASSAY_REDIS"))
	if err != nil {
		return err
	}
	options.ContextTimeoutEnabled = true
	st, err := store.Open(ctx, os.Getenv("ASSAY_CLICKHOUSE"))
	if err != nil {
		return err
	}
	settings := &config.Config{}
	settings.Monitor.Location, settings.Monitor.AllowLoopback, settings.Probes.Enabled = "simulated", true, new(true)
	schedule.Serve(ctx, source.Env{Store: st, Redis: redis.NewClient(options), Clock: clockwork.NewRealClock(), Log: log, Config: settings})
	return st.Close()
}
