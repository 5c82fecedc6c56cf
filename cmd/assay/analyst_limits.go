package main

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"assay/internal/platform/wait"
)

const (
	defaultAnalystUser = "assay_analyst"
	watchAnalystEvery  = 500 * time.Millisecond
)

func (g *globals) declareAnalystUser(flags *pflag.FlagSet) {
	flags.StringVar(&g.analystUser, "analyst-user", defaultAnalystUser, "with --clickhouse, the `NAME` of the read-only login")
}

// watchAnalyst holds the read-only login to its limits until stop is called.
// Every command does, since any of them may be all that keeps the embedded engine running.
func (in *installation) watchAnalyst(ctx context.Context) (stop func()) {
	user := cmp.Or(in.servers.AnalystUser, in.analystUser)
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		failing := false
		for wait.For(ctx, watchAnalystEvery) == nil {
			err := in.store.DB.StopAnalystOverruns(ctx, user)
			if err != nil && !failing && ctx.Err() == nil {
				in.log.Warn().Err(err).Msg("cannot hold the analyst's login to its limits")
			}
			failing = err != nil
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}
