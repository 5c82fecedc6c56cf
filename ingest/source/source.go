// Package source runs jobs that read an upstream: each on its cadence, on one worker at a time, and resumably.
package source

import (
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
	"assay/internal/platform/wait"
	"assay/internal/store"
)

// Env is all that sources and workers depend on.
type Env struct {
	Store  *store.Store
	Redis  *redis.Client
	Clock  clockwork.Clock
	Log    zerolog.Logger
	Config *config.Config
	// Current has the monitors and alerts as they were last read. It is nil outside a server.
	Current *config.Current
}

// Watching is the monitors and alerts in force, and a channel that is closed once they are replaced.
func (e Env) Watching() (config.Watching, <-chan struct{}) {
	if e.Current == nil {
		return e.Config.Watching, nil
	}
	settings, replaced := e.Current.Get()
	return settings.Watching, replaced
}

// Gate keeps the quotas, the per-host limit and the opt-outs.
func (e Env) Gate() *hostlimit.Gate {
	gate := &hostlimit.Gate{Redis: e.Redis, Clock: e.Clock}
	if e.Store != nil { // an upstream's quota needs Redis alone
		gate.OptOuts, gate.Probes = e.Store.Accounts, e.Store.Facts
	}
	return gate
}

// Sleep waits on the clock.
func (e Env) Sleep(ctx context.Context, d time.Duration) error { return wait.On(ctx, e.Clock, d) }

// Job is the recurring work of one source.
type Job struct {
	Name  string        // as `assay sync` and the config file spell it
	Every time.Duration // from the start of one pass to that of the next
	// OnByDefault is for a job that contacts nothing outside, or only what the config file names elsewhere.
	OnByDefault bool
	// Missing, if not empty, says what must be configured before the source can run.
	Missing string
	// Read goes on from run.Cursor, and returns nil once the pass is complete.
	Read func(ctx context.Context, run *Run) error
}

// RunLength is how long a search or a collector reads before it ends its run with ErrMore.
const RunLength = 5 * time.Minute

var (
	// ErrMore ends a run that reached its bound. The next goes on from the saved cursor.
	ErrMore = errors.New("the run reached its bound, and the pass has more to read")
	// ErrIncomplete, wrapped, ends a pass that cannot be trusted to be whole. The next starts afresh.
	ErrIncomplete = errors.New("the pass is incomplete")
)

// Run is a run under way. A source reads Cursor, PassStart and Watermark, and adds to the counts.
type Run struct {
	fact.SourceRun
	env          Env
	progressed   bool // it has saved since it began
	failingCount int  // of which Failing has the first
}

// Save records where the pass goes on. Call it only once all before the cursor is stored.
func (r *Run) Save(ctx context.Context, cursor string) error {
	r.Cursor, r.progressed = cursor, true
	return r.env.saveRun(ctx, &r.SourceRun)
}

// Count adds to the records read, the facts stored and the records set aside.
func (r *Run) Count(read, stored, setAside int) {
	r.Read += uint64(max(read, 0))
	r.Stored += uint64(max(stored, 0))
	r.SetAside += uint64(max(setAside, 0))
}
