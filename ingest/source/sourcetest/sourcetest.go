// Package sourcetest gives a source's test a real store and Redis, and a clock on which waits pass at once.
// The test's package needs a TestMain that calls testenv.Main.
package sourcetest

import (
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

// Start is where the clock begins: a Monday at midnight.
var Start = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)

type skippingClock struct{ *clockwork.FakeClock }

func (c skippingClock) After(d time.Duration) <-chan time.Time {
	passed := c.FakeClock.After(d)
	c.Advance(max(d, 0))
	return passed
}

// Env allows loopback, and names no source.
func Env(t testing.TB) (source.Env, *clockwork.FakeClock) {
	t.Helper()
	env, clock := EnvWithoutStore(t)
	env.Store = storetest.New(t)
	return env, clock
}

// EnvWithoutStore starts no ClickHouse, for a test that only makes requests.
func EnvWithoutStore(t testing.TB) (source.Env, *clockwork.FakeClock) {
	t.Helper()
	clock, settings := clockwork.NewFakeClockAt(Start), &config.Config{}
	settings.Monitor.AllowLoopback, settings.Sources = true, map[string]*config.Source{}
	return source.Env{Redis: testenv.Redis(t), Clock: skippingClock{clock}, Log: zerolog.Nop(), Config: settings}, clock
}
