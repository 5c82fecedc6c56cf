package scoring

import (
	"sort"
	"time"
)

// Reading is a signal's value from a moment on.
type Reading struct {
	At    time.Time
	Value float64
}

// Readings holds an entity's readings by signal name, oldest first. To score at t it needs only
// the newest reading at or before each of t's Lookbacks.
type Readings map[string][]Reading

// Lookbacks are the distances before t at which a score at t reads its signals.
func Lookbacks() []time.Duration { return []time.Duration{0, flagSpan, momentumSpan} }

// At is the signal's newest reading at or before t, unless that is too old to count.
func (r Readings) At(signal string, t time.Time) (Reading, bool) {
	return newestBy(r[signal], t, signalsByName[signal].MaxAge)
}

func newestBy(series []Reading, t time.Time, maxAge time.Duration) (Reading, bool) {
	after := sort.Search(len(series), func(i int) bool { return series[i].At.After(t) })
	if after == 0 || t.Sub(series[after-1].At) >= maxAge {
		return Reading{}, false
	}
	return series[after-1], true
}
