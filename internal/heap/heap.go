// Package heap paces the garbage collector for a process that holds a snapshot.
package heap

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"assay/internal/wait"
)

const (
	// budget leaves room, within 1 GB, for the program's own code.
	budget = 820 << 20
	// overhead is for stacks and the runtime's tables, which count against a limit too.
	overhead = 64 << 20
	// growthPercent has a small heap collected half as often as Go's default does.
	growthPercent = 200
	lookEvery     = 200 * time.Millisecond
)

// Pace keeps the process within the budget for as long as its live heap allows, until ctx ends. Go's own rule,
// to let the heap double, passes it while a large snapshot is replaced.
// It does nothing for an operator who has set GOGC or GOMEMLIMIT.
func Pace(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(growthPercent)
	live, set := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, int64(0)
	for range wait.Rounds(ctx, lookEvery) {
		metrics.Read(live)
		if limit := limitFor(int64(live[0].Value.Uint64())); limit != set { //nolint:gosec // a size in memory
			debug.SetMemoryLimit(limit)
			set = limit
		}
	}
}

// limitFor rises with a heap that outgrows the budget, or the collector would run without pause.
func limitFor(live int64) int64 { return max(budget, live+live/4+overhead) }
