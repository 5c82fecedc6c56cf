package feed

import (
	"context"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"assay/internal/domain/fact"
	"assay/internal/platform/wait"
	"assay/internal/store"
	"assay/internal/store/journal"
)

const (
	followEvery = time.Second
	// The follower keeps from this many of the newest changes to twice as many. A subscriber further back reads for itself.
	keptChanges    = 20_000
	changesPerRead = 5_000
	// MaxDelivered is the most changes that a subscriber is given at once.
	MaxDelivered = 500
)

// Follower reads the feed once for all of a process's subscribers, and only while it has any.
type Follower struct {
	store *store.Store
	kept  int

	mu          sync.Mutex
	subscribers int
	tail        *tail
	stop        context.CancelFunc
}

// NewFollower makes a Follower without subscribers.
func NewFollower(s *store.Store) *Follower { return &Follower{store: s, kept: keptChanges} }

// tail is the changes with after < sequence ≤ head. It never changes, and moved is closed once there is a newer one.
type tail struct {
	after, head uint64
	changes     []fact.Change
	moved       chan struct{}
}

// Follow delivers the changes after q.After that q picks, in order and at deliver's pace, until ctx ends.
// q.UpTo is the feed's head as the caller last saw it. While ClickHouse is away, a subscriber only waits.
func (f *Follower) Follow(ctx context.Context, q journal.ChangeQuery, deliver func([]fact.Change)) {
	f.join(ctx, q.UpTo)
	defer f.leave()
	unwanted := unwantedBy(q)
	for ctx.Err() == nil {
		switch t := f.newest(); {
		case q.After < t.after:
			q.UpTo, q.Limit = t.after, MaxDelivered
			changes, upTo, err := f.read(ctx, q)
			if err != nil {
				_ = wait.For(ctx, followEvery)
				continue
			}
			deliver(changes)
			q.After = upTo
		case q.After < t.head:
			changes := t.since(q.After)
			changes = changes[:min(len(changes), MaxDelivered)]
			q.After = lastRead(changes, MaxDelivered, t.head)
			deliver(slices.DeleteFunc(slices.Clone(changes), unwanted))
		default:
			select {
			case <-t.moved:
			case <-ctx.Done():
			}
		}
	}
}

func unwantedBy(q journal.ChangeQuery) func(fact.Change) bool {
	entities := map[fact.ID]bool{}
	for _, id := range q.Entities {
		entities[id] = true
	}
	return func(c fact.Change) bool {
		return len(q.Types) > 0 && !slices.Contains(q.Types, c.Type) || len(entities) > 0 && !entities[c.Entity]
	}
}

func (t *tail) since(after uint64) []fact.Change {
	return t.changes[sort.Search(len(t.changes), func(i int) bool { return t.changes[i].Sequence > after }):]
}

// lastRead is the place to go on from, after a read of at most limit changes up to head.
func lastRead(changes []fact.Change, limit int, head uint64) uint64 {
	if len(changes) < limit {
		return head
	}
	return changes[len(changes)-1].Sequence
}

func (f *Follower) read(ctx context.Context, q journal.ChangeQuery) (changes []fact.Change, upTo uint64, err error) {
	changes, err = f.store.Journal.Changes(ctx, q)
	return changes, lastRead(changes, q.Limit, q.UpTo), err
}

func (f *Follower) newest() *tail {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tail
}

func (f *Follower) join(ctx context.Context, head uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers++
	if f.subscribers > 1 {
		return
	}
	// It works for every subscriber, so it takes nothing from the first but the log.
	running, stop := context.WithCancel(zerolog.Ctx(ctx).WithContext(context.Background()))
	f.tail = &tail{after: head, head: head, moved: make(chan struct{})}
	f.stop = stop
	go f.run(running, f.tail)
}

func (f *Follower) leave() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers--
	if f.subscribers == 0 {
		f.stop()
		f.tail = nil
	}
}

func (f *Follower) run(ctx context.Context, t *tail) {
	for range wait.Rounds(ctx, followEvery) {
		head, err := f.store.Journal.ChangeHead(ctx)
		for err == nil && t.head < head {
			t, err = f.extend(ctx, t, head)
		}
		if err != nil && ctx.Err() == nil {
			zerolog.Ctx(ctx).Debug().Err(err).Msg("cannot read the change feed")
		}
	}
}

// extend reads on towards head and wakes the subscribers. After an error it gives t again.
func (f *Follower) extend(ctx context.Context, t *tail, head uint64) (*tail, error) {
	changes, upTo, err := f.read(ctx, journal.ChangeQuery{After: t.head, UpTo: head, Limit: changesPerRead})
	if err != nil {
		return t, err
	}
	next := &tail{after: t.after, head: upTo, changes: append(t.changes, changes...), moved: make(chan struct{})}
	if extra := len(next.changes) - f.kept; extra > f.kept {
		next.after = next.changes[extra-1].Sequence
		next.changes = slices.Clone(next.changes[extra:])
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.tail == t { // or else its subscribers have all left
		f.tail = next
	}
	close(t.moved)
	return next, nil
}
