// Package fair shares a few slots among callers, so that none can make another wait behind all of its work.
package fair

import (
	"context"
	"slices"
	"sync"
)

// Caller is whom a piece of work is for. The zero value is the process itself, which goes first and has no limit of its own.
type Caller struct {
	Name string
	// Anonymous callers take one turn between them for each turn of the others, since anyone can be many of them.
	Anonymous bool
}

type callerKey struct{}

// WithCaller makes a context whose work is queued for the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf gives the caller for whom the context's work is queued.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// Limits are how many slots may be held at once.
type Limits struct {
	All       int
	PerCaller int
	Anonymous int // by all of them together
}

// Queue gives out slots to each waiting caller in turn, and to one caller's requests in their order.
type Queue struct {
	limits Limits

	mu            sync.Mutex
	accounts      map[Caller]*account // of those who hold or wait
	held          int
	heldAnonymous int
	turns         uint64
	anonymousNext bool
}

type account struct {
	Caller
	held    int
	waiting []chan struct{}
	place   uint64 // in the line: when it came, or was last served
}

// NewQueue makes a Queue whose slots are all free.
func NewQueue(limits Limits) *Queue {
	return &Queue{limits: limits, accounts: map[Caller]*account{}}
}

// Acquire waits for a slot for the context's caller, who holds it until release is called.
func (q *Queue) Acquire(ctx context.Context) (release func(), err error) {
	granted := make(chan struct{})
	a := q.join(CallerOf(ctx), granted)
	release = sync.OnceFunc(func() { q.leave(a, granted) })
	select {
	case <-granted:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, ctx.Err()
	}
}

func (q *Queue) join(caller Caller, granted chan struct{}) *account {
	q.mu.Lock()
	defer q.mu.Unlock()
	a := q.accounts[caller]
	if a == nil {
		q.turns++
		a = &account{Caller: caller, place: q.turns}
		q.accounts[caller] = a
	}
	a.waiting = append(a.waiting, granted)
	q.grant()
	return a
}

// leave gives up a slot, or a place in the line if the slot was not granted yet.
func (q *Queue) leave(a *account, granted chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(a.waiting, granted); i >= 0 {
		a.waiting = slices.Delete(a.waiting, i, i+1)
	} else {
		q.count(a, -1)
	}
	if a.held+len(a.waiting) == 0 {
		delete(q.accounts, a.Caller)
	}
	q.grant()
}

// count notes that a caller takes or gives back a slot. Either sends it to the back, behind those who came meanwhile.
func (q *Queue) count(a *account, slots int) {
	q.turns++
	a.place = q.turns
	a.held += slots
	q.held += slots
	if a.Anonymous {
		q.heldAnonymous += slots
	}
}

func (q *Queue) grant() {
	for q.held < q.limits.All {
		var next *account
		for _, a := range q.accounts {
			if q.mayHaveSlot(a) && (next == nil || q.goesBefore(a, next)) {
				next = a
			}
		}
		if next == nil {
			return
		}
		close(next.waiting[0])
		next.waiting = next.waiting[1:]
		q.count(next, 1)
		q.anonymousNext = !next.Anonymous
	}
}

func (q *Queue) mayHaveSlot(a *account) bool {
	switch {
	case len(a.waiting) == 0:
		return false
	case a.Caller == Caller{}:
		return true
	}
	return a.held < q.limits.PerCaller && (!a.Anonymous || q.heldAnonymous < q.limits.Anonymous)
}

func (q *Queue) goesBefore(a, b *account) bool {
	switch {
	case a.Caller == Caller{} || b.Caller == Caller{}:
		return a.Caller == Caller{}
	case a.Anonymous != b.Anonymous:
		return a.Anonymous == q.anonymousNext
	}
	return a.place < b.place
}
