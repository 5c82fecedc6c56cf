// Package heap paces the garbage collector for a process that holds a snapshot.
package heap

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"assay/internal/platform/wait"
)

const (
	// budget leaves room, within 1 GB, for the program's own code.
	budget = 820 << 20
	// overhead is for stacks and the runtime's tables, which count against a limit too.
	overhead = 64 << 20
	// growthPercent has a small heap collected half as often as Go's default does.
	growthPercent = 200
	// leastGoal spares a still smaller one the many collections of one large computation.
	leastGoal = 256 << 20
	lookEvery = 200 * time.Millisecond
	// A collection counts as live all that is allocated while it runs, which on a busy process adds hundreds of
	// megabytes. A limit that followed each such count would drive itself up, so it follows the least of several.
	collectionsCompared = 4
)

// Pace keeps the process within the budget for as long as its live heap allows, until ctx ends. Go's own rule,
// to let the heap double, passes it while a large snapshot is replaced.
// It does nothing for an operator who has set GOGC or GOMEMLIMIT.
func Pace(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/gc/heap/live:bytes"}}
	var recent liveCounts
	limit, percent := int64(0), 0
	for range wait.Rounds(ctx, lookEvery) {
		metrics.Read(samples)
		live := int64(samples[1].Value.Uint64()) //nolint:gosec // a size in memory
		recent.note(samples[0].Value.Uint64(), live)
		if wanted := limitFor(recent.likely()); wanted != limit { // each setting stops the world
			limit = wanted
			debug.SetMemoryLimit(limit)
		}
		if wanted := percentFor(live); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
	}
}

// percentFor takes the heap to be 4 MB at the least, as Go does.
func percentFor(live int64) int { return int(max(growthPercent, 100*leastGoal/max(live, 4<<20)-100)) }

// liveCounts has the live heap after each of the last collections that were seen.
type liveCounts struct {
	cycle uint64
	bytes [collectionsCompared]int64
}

func (c *liveCounts) note(cycle uint64, live int64) {
	if cycle != c.cycle {
		copy(c.bytes[1:], c.bytes[:])
		c.cycle, c.bytes[0] = cycle, live
	}
}

// likely is the least count, but for a heap that is past the budget anyway, and may be growing fast.
func (c *liveCounts) likely() int64 {
	if least := slices.Min(c.bytes[:]); least < budget {
		return least
	}
	return c.bytes[0]
}

// limitFor rises with a heap that outgrows the budget, or the collector would run without pause.
func limitFor(live int64) int64 { return max(budget, live+live/4+overhead) }
