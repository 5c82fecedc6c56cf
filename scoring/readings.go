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
	series := r[signal]
	after := sort.Search(len(series), func(i int) bool { return series[i].At.After(t) })
	if after == 0 || t.Sub(series[after-1].At) >= signalsByName[signal].MaxAge {
		return Reading{}, false
	}
	return series[after-1], true
}

// NextChange is the first moment after t at which time alone can change a score, because a reading
// enters or leaves one of the Lookbacks. It is zero if there is none.
func (r Readings) NextChange(t time.Time) time.Time {
	var next time.Time
	consider := func(moment time.Time) {
		if next.IsZero() || moment.Before(next) {
			next = moment
		}
	}
	for signal, series := range r {
		for _, back := range Lookbacks() {
			then := t.Add(-back)
			if current, counts := r.At(signal, then); counts {
				consider(current.At.Add(signalsByName[signal].MaxAge + back))
			}
			if i := sort.Search(len(series), func(i int) bool { return series[i].At.After(then) }); i < len(series) {
				consider(series[i].At.Add(back))
			}
		}
	}
	return next
}
