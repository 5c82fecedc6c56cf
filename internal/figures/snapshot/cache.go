package snapshot

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/platform/fair"
)

const (
	// The entities that a snapshot does not share with the current one are what is counted.
	cachedEntities  = 200_000
	cachedSnapshots = 64

	keptSnapshots = 32
	keepFor       = 10 * time.Minute
)

// cache holds the snapshots other than the current one: those computed on demand, and those that cursors point into.
type cache struct {
	clock clockwork.Clock

	mu         sync.Mutex
	generation uint64
	computed   []*computation // least recently used first
	pinned     []pin          // likewise
}

type computation struct {
	key      State // for a past moment, without a generation: it holds until advance drops it
	waiters  int
	pending  context.Context // ends when a waiter gets its turn, and the computation begins
	begin    context.CancelFunc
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
	return &cache{clock: clock}
}

// computer makes a snapshot, given the generation that is current when it begins.
type computer func(ctx context.Context, generation uint64) (*Snapshot, error)

// get computes a snapshot once for all who wait for it, and stops when the last of them leaves.
// Each of them queues for itself, so the computation begins at the turn that comes first.
func (c *cache) get(ctx context.Context, key State, queue *fair.Queue, compute computer) (*Snapshot, error) {
	job := c.join(key)
	defer c.leave(job)
	if job.pending.Err() == nil {
		queued, stop := context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(job.pending, stop)()
		if release, err := queue.Acquire(queued); err == nil {
			c.start(ctx, job, release, compute)
		}
	}
	select {
	case <-job.done:
		return job.snapshot, job.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *cache) join(key State) *computation {
	c.mu.Lock()
	defer c.mu.Unlock()
	var job *computation
	if i := slices.IndexFunc(c.computed, func(job *computation) bool { return job.key == key }); i >= 0 {
		job = c.computed[i]
		c.drop(job)
	} else {
		job = &computation{key: key, cancel: func() {}, done: make(chan struct{})}
		job.pending, job.begin = context.WithCancel(context.Background())
	}
	c.computed = append(c.computed, job)
	job.waiters++
	return job
}

func (c *cache) leave(job *computation) {
	c.mu.Lock()
	defer c.mu.Unlock()
	job.waiters--
	if job.waiters == 0 && job.snapshot == nil {
		job.cancel()
		c.drop(job)
	}
}

// start runs the job in the slot that one of its waiters was given, unless another was quicker.
func (c *cache) start(ctx context.Context, job *computation, release func(), compute computer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if job.pending.Err() != nil {
		release()
		return
	}
	job.begin()
	// Others wait for the slot, so its queries must not queue behind the rest of this caller's.
	ctx, job.cancel = context.WithCancel(fair.WithCaller(context.WithoutCancel(ctx), fair.Caller{}))
	generation := c.generation
	go func() {
		defer release()
		snapshot, err := compute(ctx, generation)
		c.finish(job, snapshot, err)
	}()
}

func (c *cache) finish(job *computation, snapshot *Snapshot, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(job.done)
	job.cancel()
	if err != nil {
		job.err = err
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
	entities := newest.snapshot.own
	snapshots := 1
	for _, job := range slices.Backward(slices.Clone(c.computed)) {
		if job == newest || job.snapshot == nil {
			continue
		}
		entities += job.snapshot.own
		snapshots++
		if entities > cachedEntities || snapshots > cachedSnapshots {
			c.drop(job)
			c.pinned = slices.DeleteFunc(c.pinned, func(p pin) bool { return p.snapshot == job.snapshot })
		}
	}
}

// advance notes a new generation, and forgets the moments that its facts bear on.
func (c *cache) advance(generation uint64, earliestNewFact *time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.generation = generation
	c.computed = slices.DeleteFunc(c.computed, func(job *computation) bool {
		begun := job.pending.Err() != nil
		return begun && job.key.Generation == 0 && earliestNewFact != nil && earliestNewFact.UnixMilli() <= job.key.AsOfMs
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
			entities += p.snapshot.own
			if entities > cachedEntities && p.snapshot != snapshot {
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

// ready gives a snapshot that has been computed, or nil.
func (c *cache) ready(key State) *Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, job := range c.computed {
		if job.key == key {
			return job.snapshot
		}
	}
	return nil
}
