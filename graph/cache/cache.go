// Package cache keeps GraphQL replies for as long as their generation of figures is current.
// It is asked only after the guard has checked and charged an operation.
//
// In the benchmark, at a tenth of full size, a repeated top 25 with sparklines takes 0.1 ms of CPU time with the cache and 95 ms
// without, most of that in ClickHouse. Gzipping a cached reply only once saves a further two fifths for callers that accept gzip.
package cache

import (
	"context"
	"errors"
	"sync"

	"github.com/maypok86/otter/v2"

	"assay/internal/figures/snapshot"
	"assay/internal/limits/access"
	"assay/internal/limits/usage"
)

const (
	maxBytes      = 32 << 20
	maxEntryBytes = 2 << 20
	entryOverhead = 400
)

// Key is all that a cacheable reply depends on within one generation.
type Key struct {
	Scope                       access.Scope
	Query, Operation, Variables string
}

type entry struct {
	reply *Reply
	usage usage.Recording // counted again at each hit
}

func size(key Key, e entry) int {
	return entryOverhead + len(key.Query) + len(key.Operation) + len(key.Variables) + len(e.reply.Body)
}

// Cache holds the replies of one generation. The next generation starts with none.
type Cache struct {
	current func() (state snapshot.State, usable bool)

	mu      sync.Mutex
	state   snapshot.State
	entries *otter.Cache[Key, entry]
}

// New makes an empty cache. current names the figures being served; while they are not usable, nothing is cached.
func New(current func() (state snapshot.State, usable bool)) *Cache {
	return &Cache{current: current}
}

var errNotCached = errors.New("the reply cannot be cached")

// Get returns the cached reply, or else computes one and keeps it if it has no errors.
// Concurrent requests for one key wait for a single computation. If that fails, each computes its own.
func (c *Cache) Get(ctx context.Context, key Key, compute func(context.Context) *Reply) (reply *Reply, hit bool) {
	entries := c.currentEntries()
	if entries == nil {
		return compute(ctx), false
	}
	var computed entry
	cached, err := entries.Get(ctx, key, otter.LoaderFunc[Key, entry](func(context.Context, Key) (entry, error) {
		computed.reply = compute(computed.usage.Into(ctx))
		if !computed.reply.dataOnly() || size(key, computed) > maxEntryBytes {
			return entry{}, errNotCached
		}
		return computed, nil
	}))
	switch {
	case computed.reply != nil:
		return computed.reply, false
	case err != nil:
		return compute(ctx), false
	}
	cached.usage.CountAgain(ctx)
	return cached.reply, true
}

// currentEntries reads the state under the lock, so that a slow request cannot bring back an older generation.
func (c *Cache) currentEntries() *otter.Cache[Key, entry] {
	c.mu.Lock()
	defer c.mu.Unlock()
	state, usable := c.current()
	if !usable {
		return nil
	}
	if c.entries == nil || c.state != state {
		c.state = state
		c.entries = otter.Must(&otter.Options[Key, entry]{
			MaximumWeight: maxBytes,
			Weigher:       func(key Key, e entry) uint32 { return uint32(size(key, e)) }, //nolint:gosec // within maxEntryBytes
		})
	}
	return c.entries
}
