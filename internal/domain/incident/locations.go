package incident

import (
	"slices"
	"time"

	"assay/internal/domain/fact"
)

const (
	// ChecksKept is how many of a location's newest checks the rules look at.
	// A location stops voting once another has made this many since its last.
	ChecksKept = 3
	// FreshFor is how much older than the newest check another location's may be, and still vote.
	FreshFor = 2 * time.Hour
)

// Check is what the rules need of a probe.
type Check struct {
	At       time.Time
	Location string
	Passed   bool
	Reason   string
	Imported bool
}

// CheckOf tells an imported probe by its lack of a verb.
func CheckOf(p fact.Probe) Check {
	return Check{At: p.At, Location: p.Location, Passed: p.Passed, Reason: p.Reason, Imported: p.Verb == ""}
}

// Locations has the newest checks of one service from each location, newest first. Its zero value has none.
type Locations [][]Check

// Add takes a service's checks in the order of their times.
func (l *Locations) Add(c Check) {
	i := slices.IndexFunc(*l, func(checks []Check) bool { return checks[0].Location == c.Location })
	if i < 0 {
		*l = append(*l, []Check{c})
		return
	}
	checks := (*l)[i]
	(*l)[i] = slices.Insert(checks[:min(len(checks), ChecksKept-1)], 0, c)
}

// cutoff is the time after which a check is fresh.
func (l Locations) cutoff() time.Time {
	var cutoff time.Time
	for _, checks := range l {
		if limit := checks[0].At.Add(-FreshFor); limit.After(cutoff) {
			cutoff = limit
		}
		if len(checks) == ChecksKept && checks[ChecksKept-1].At.After(cutoff) {
			cutoff = checks[ChecksKept-1].At
		}
	}
	return cutoff
}

// Votes counts the locations with a fresh check, by the verdict of their last.
type Votes struct{ Passed, Failed int }

// Votes is how the locations stand now.
func (l Locations) Votes() Votes {
	var votes Votes
	cutoff := l.cutoff()
	for _, checks := range l {
		switch last := checks[0]; {
		case !last.At.After(cutoff):
		case last.Passed:
			votes.Passed++
		default:
			votes.Failed++
		}
	}
	return votes
}

// confirmation gives the check before c, which was added last, if the two settle the service's state:
// they agree, and so do the last two of a strict majority of the fresh locations.
func (l Locations) confirmation(c Check) (first Check, confirmed bool) {
	cutoff := l.cutoff()
	var fresh, agreeing int
	var own, newest Check
	for _, checks := range l {
		if checks[0].At.After(cutoff) {
			fresh++
			if len(checks) > 1 && checks[0].Passed == c.Passed && checks[1].Passed == c.Passed {
				agreeing++
			}
		}
		earlier := checks
		if checks[0].Location == c.Location {
			earlier = checks[1:]
		}
		if len(earlier) > 0 && earlier[0].At.After(newest.At) {
			newest = earlier[0]
		}
		if len(earlier) > 0 && earlier[0].Location == c.Location {
			own = earlier[0]
		}
	}
	if fresh == 1 { // it goes on from whichever location checked before, since workers hand services over
		return newest, !newest.At.IsZero() && newest.Passed == c.Passed
	}
	return own, own.At.After(cutoff) && own.Passed == c.Passed && 2*agreeing > fresh
}
