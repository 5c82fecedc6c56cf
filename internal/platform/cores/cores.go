// Package cores spreads work that only computes over the processor's cores.
package cores

import (
	"runtime"
	"sync"
)

// Share gives each core an equal range of the indexes below count, of at least least, and returns when all are done.
func Share(count, least int, work func(from, until int)) {
	var working sync.WaitGroup
	share := max(least, count/runtime.GOMAXPROCS(0)+1)
	for from := 0; from < count; from += share {
		working.Go(func() { work(from, min(from+share, count)) })
	}
	working.Wait()
}
