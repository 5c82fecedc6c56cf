package access

import (
	"fmt"
	"sync"
	"time"
)

// SlotKind is something that a caller holds open, with how many one process allows for each caller and in all.
type SlotKind struct {
	name           string
	perCaller, all int
}

// These limits bound memory, also while ClickHouse does not answer. One WebSocket can carry many subscriptions, or none.
var (
	Requests      = SlotKind{"requests", 128, 1024}
	Connections   = SlotKind{"streaming connections", 20, 2000}
	Subscriptions = SlotKind{"subscriptions", 20, 2000}
	Exports       = SlotKind{"exports", 2, 1024} // so that one caller cannot hold all of the few that may run
)

type slotOwner struct {
	kind    SlotKind
	account string // empty for all callers together
}

type slots struct {
	mu   sync.Mutex
	held map[slotOwner]int
}

// AcquireSlot takes a slot for the caller until release is called. An error is a *Refusal.
// A caller who has no rate limit has no limit of its own here either.
func (c Caller) AcquireSlot(kind SlotKind) (release func(), err error) {
	if c.auth == nil {
		return func() {}, nil
	}
	s := &c.auth.slots
	own, all := slotOwner{kind, c.account()}, slotOwner{kind: kind}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.held[own] >= kind.perCaller && c.limits() != limits{}:
		return nil, &Refusal{Code: RateLimited, Message: fmt.Sprintf("over the limit of %d %s at once", kind.perCaller, kind.name), RetryAfter: time.Second}
	case s.held[all] >= kind.all:
		return nil, &Refusal{Code: Unavailable, Message: fmt.Sprintf("the server has too many %s at once: try again shortly", kind.name), RetryAfter: time.Second}
	case s.held == nil:
		s.held = map[slotOwner]int{}
	}
	s.held[own]++
	s.held[all]++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.held[all]--
		s.held[own]--
		if s.held[own] == 0 {
			delete(s.held, own)
		}
	}), nil
}
