package access

import (
	"fmt"
	"sync"
	"time"
)

// Place is a sort of thing that a caller holds open, with the most that one process allows.
type Place struct {
	name           string
	perCaller, all int
}

// They bound memory, also while ClickHouse does not answer. One WebSocket can carry many subscriptions, or none.
var (
	Requests      = Place{"requests", 128, 1024}
	Connections   = Place{"streaming connections", 20, 2000}
	Subscriptions = Place{"subscriptions", 20, 2000}
	Exports       = Place{"exports", 2, 1024} // so that one caller cannot hold all of the few that may run
)

type holder struct {
	place   Place
	account string // empty for all callers together
}

type places struct {
	mu   sync.Mutex
	held map[holder]int
}

// Open takes a place for the caller until release is called. An error is a *Refusal.
// A caller who has no rate limit has no limit of its own here either.
func (c Caller) Open(place Place) (release func(), err error) {
	if c.door == nil {
		return func() {}, nil
	}
	p, own, all := &c.door.places, holder{place, c.account()}, holder{place: place}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.held[own] >= place.perCaller && c.limits() != limits{}:
		return nil, &Refusal{Code: RateLimited, Message: fmt.Sprintf("over the limit of %d %s at once", place.perCaller, place.name), RetryAfter: time.Second}
	case p.held[all] >= place.all:
		return nil, &Refusal{Code: Unavailable, Message: fmt.Sprintf("the server has too many %s at once: try again shortly", place.name), RetryAfter: time.Second}
	case p.held == nil:
		p.held = map[holder]int{}
	}
	p.held[own]++
	p.held[all]++
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.held[all]--
		if p.held[own]--; p.held[own] == 0 {
			delete(p.held, own)
		}
	}), nil
}
