package refresh

import "time"

const (
	// A fact that just misses a refresh waits for that one, a rest, and the next. The rest keeps the three within longestWait,
	// which leaves room under two seconds for a slower refresh and for its readers.
	longestWait               = 1400 * time.Millisecond
	shortestRest, longestRest = 50 * time.Millisecond, time.Second
)

// restAfter is as long as freshness allows, since most of the cost of a refresh is fixed.
func (r *Refresher) restAfter(worked time.Duration) time.Duration {
	if r.hour != nil && r.clock.Until(r.hour.at) < 2*longestRest { // the hour's first refresh may be a long one
		return shortestRest
	}
	return min(max(longestWait-2*worked, shortestRest), longestRest)
}
