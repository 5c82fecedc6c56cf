package refresh

import "time"

const (
	// refreshEvery is the shortest rest between two refreshes.
	refreshEvery = time.Second
	// A fact that just misses a refresh waits for that one, a rest, and the next. The rest keeps the three within this.
	longestWait = 4400 * time.Millisecond
	// restFactor is how many times as long as it works the refresher would like to rest.
	restFactor = 9
	// burst is how much rest may be put off, so that a lone fact on a quiet installation shows at once.
	burst = 10 * time.Second
)

// pacer spaces the refreshes. Most of the cost of one is fixed, so under a steady stream of facts they come less often.
type pacer struct {
	owed time.Duration
}

func (p *pacer) restAfter(worked time.Duration) time.Duration {
	p.owed = min(p.owed+restFactor*worked, burst+longestWait)
	rest := max(refreshEvery, min(p.owed-burst, longestWait-2*worked))
	p.owed = max(0, p.owed-rest)
	return rest
}
