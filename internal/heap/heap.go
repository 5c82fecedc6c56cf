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
	// budget leaves room, within 1 GB, for stacks, the program and what the runtime has not yet given back.
	budget = 700 << 20
	// Past the budget the heap still grows by leastPercent, since a hard limit would have the collector run without pause.
	leastPercent, mostPercent = 30, 200
	lookEvery                 = 200 * time.Millisecond
)

// Pace lets garbage fill what the live heap leaves of the budget, until ctx ends. Go's own rule, to let the heap double,
// collects too often for a small snapshot, and takes too much memory while a large one is replaced.
// It does nothing for an operator who has set GOGC or GOMEMLIMIT.
func Pace(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live, set := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 0
	for range wait.Rounds(ctx, lookEvery) {
		metrics.Read(live)
		if percent := percentFor(live[0].Value.Uint64()); percent != set {
			debug.SetGCPercent(percent)
			set = percent
		}
	}
}

func percentFor(live uint64) int {
	return min(max(int(100*budget/max(live, 1))-100, leastPercent), mostPercent) //nolint:gosec // at most 100 budgets
}
