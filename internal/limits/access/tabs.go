package access

import (
	"sync"
	"time"
)

const (
	tabRequests, tabLasts = 1000, 20 * time.Millisecond
	// tabRoom is how far an account must be from its limits, so that the tabs of even fifty processes cannot pass them.
	tabRoom = 50 * tabRequests
)

// tabs let an account that is far from its limits pay for a moment's requests afterwards, with one call to Redis.
// That call costs as much as a reused reply does.
type tabs struct {
	mu   sync.Mutex
	open map[string]*tab
}

type tab struct {
	before spending
	owed   int64
}

// charge is false if the account has no tab with room for the requests.
func (t *tabs) charge(account string, requests int64) (spending, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.open[account]
	if own == nil || own.owed+requests > tabRequests {
		return spending{}, false
	}
	own.owed += requests
	return spending{minute: own.before.minute + own.owed, day: own.before.day + own.owed}, true
}

// start opens a tab unless the account has one, and has it paid when it closes.
func (t *tabs) start(account string, used spending, pay func(requests int64)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open[account] != nil {
		return
	}
	own := &tab{before: used}
	t.open[account] = own
	time.AfterFunc(tabLasts, func() {
		t.mu.Lock()
		delete(t.open, account)
		t.mu.Unlock()
		if own.owed > 0 {
			pay(own.owed)
		}
	})
}

// allowTab is never true where bytes are limited, since one reply can pass that limit.
func (l limits) allowTab(used spending, now time.Time) bool {
	far := func(limit, count int64) bool { return limit == 0 || limit-count >= tabRoom }
	return l.bytesPerDay == 0 && far(l.perMinute, used.minute) && far(l.perDay, used.day) && !used.suspendedUntil.After(now)
}
