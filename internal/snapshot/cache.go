package snapshot

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

const (
	// A computed snapshot shares nothing with the current one, so entities are what is counted.
	cachedEntities  = 200_000
	cachedSnapshots = 64
	computedAtOnce  = 2

	keptSnapshots = 32
	keepFor       = 10 * time.Minute
)

// cache holds the snapshots other than the current one: those computed on demand, and those that cursors point into.
type cache struct {
	clock clockwork.Clock
	slots chan struct{}

	mu         sync.Mutex
	generation uint64
	computed   []*computation // least recently used first
	pinned     []pin          // likewise
}

type computation struct {
	key      State // for a past moment, without a generation: it holds until advance drops it
	waiters  int
	cancel   context.CancelFunc
	done     chan struct{}
	snapshot *Snapshot
	err      error
}

type pin struct {
	snapshot *Snapshot
	until    time.Time
}

func newCache(clock clockwork.Clock) *cache {
	return &cache{clock: clock, slots: make(chan struct{}, computedAtOnce)}
}

// get computes a snapshot once for all who wait for it, and stops when the last of them leaves.
func (c *cache) get(ctx context.Context, key State, compute func(context.Context, uint64) (*Snapshot, error)) (*Snapshot, error) {
	c.mu.Lock()
	var job *computation
	if i := slices.IndexFunc(c.computed, func(job *computation) bool { return job.key == key }); i >= 0 {
		job = c.computed[i]
		c.drop(job)
	} else {
		jobCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		job = &computation{key: key, cancel: cancel, done: make(chan struct{})}
		go c.run(jobCtx, job, c.generation, compute)
	}
	c.computed = append(c.computed, job)
	job.waiters++
	c.mu.Unlock()

	select {
	case <-job.done:
		return job.snapshot, job.err
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		if job.waiters--; job.waiters == 0 && job.snapshot == nil {
			job.cancel()
			c.drop(job)
		}
		return nil, ctx.Err()
	}
}

func (c *cache) run(ctx context.Context, job *computation, generation uint64, compute func(context.Context, uint64) (*Snapshot, error)) {
	defer close(job.done)
	defer job.cancel()
	var snapshot *Snapshot
	var err error
	select {
	case c.slots <- struct{}{}:
		snapshot, err = compute(ctx, generation)
		<-c.slots
	case <-ctx.Done():
		err = ctx.Err()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if job.err = err; err != nil {
		c.drop(job)
		return
	}
	job.snapshot = snapshot
	c.trim(job)
}

func (c *cache) drop(job *computation) {
	c.computed = slices.DeleteFunc(c.computed, func(other *computation) bool { return other == job })
}

// trim drops the least recently used snapshots that do not fit beside the newest. A cursor into one
// that is dropped has it computed again.
func (c *cache) trim(newest *computation) {
	entities, snapshots := len(newest.snapshot.entities), 1
	for _, job := range slices.Backward(slices.Clone(c.computed)) {
		if job == newest || job.snapshot == nil {
			continue
		}
		if entities, snapshots = entities+len(job.snapshot.entities), snapshots+1; entities > cachedEntities || snapshots > cachedSnapshots {
			c.drop(job)
			c.pinned = slices.DeleteFunc(c.pinned, func(p pin) bool { return p.snapshot == job.snapshot })
		}
	}
}

// advance notes a new generation, and forgets the moments that its facts bear on.
func (c *cache) advance(generation uint64, earliestNews *time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.generation = generation
	c.computed = slices.DeleteFunc(c.computed, func(job *computation) bool {
		return job.key.Generation == 0 && earliestNews != nil && earliestNews.UnixMilli() <= job.key.AsOfMs
	})
	now := c.clock.Now()
	c.pinned = slices.DeleteFunc(c.pinned, func(p pin) bool { return p.until.Before(now) })
}

func (c *cache) keep(snapshot *Snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pinned = slices.DeleteFunc(c.pinned, func(p pin) bool { return p.snapshot == snapshot })
	c.pinned = append(c.pinned, pin{snapshot, c.clock.Now().Add(keepFor)})
	c.pinned = slices.Delete(c.pinned, 0, max(0, len(c.pinned)-keptSnapshots))
	if !snapshot.Past {
		return
	}
	// Pinned past snapshots outlive the cache's own limit, so they get the same one.
	entities := 0
	for i, p := range slices.Backward(c.pinned) {
		if p.snapshot.Past {
			if entities += len(p.snapshot.entities); entities > cachedEntities && p.snapshot != snapshot {
				c.pinned = slices.Delete(c.pinned, i, i+1)
				return
			}
		}
	}
}

func (c *cache) kept(state State) *Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.pinned {
		if p.snapshot.State() == state {
			return p.snapshot
		}
	}
	return nil
}
