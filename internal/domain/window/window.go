// Package window has the rules that turn the sums of a service's probes into its 30-day window.
// The analysts' view windows_as_of has the same rules in SQL, and a test holds the two equal.
package window

import (
	"math"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
)

// Lookback is how far before the window's end a probe can fill a slot: a monthly slot may begin a month before the window.
const Lookback = entity.WindowLength + 32*24*time.Hour

// Probes sums up one service's probes up to the window's end. A zero time means that there is none.
type Probes struct {
	FirstAt, LastAt    time.Time
	LastPassed         bool
	Votes              incident.Votes // of a monitor's locations
	ChallengeAt        time.Time      // of the newest payment challenge
	ChallengeProtocols fact.Protocols
	ValidChallengeAt   time.Time   // of the newest that passed
	Days               []ProbedDay // at least those of the Lookback, in any order

	// These are of the window alone.
	Passed, Failed uint32
	Latencies      Latencies
}

// Of is the window that ends at end. The schedules are newest first, and none is after end.
func Of(probes *Probes, schedules []fact.Schedule, end time.Time) *entity.Window {
	w := &entity.Window{LastCheckedAt: unlessZero(probes.LastAt), Passed: probes.Passed, Failed: probes.Failed}
	start := end.Add(-entity.WindowLength)
	if probes.ChallengeAt.After(start) {
		w.ChallengeProtocols = probes.ChallengeProtocols
	}
	if probes.ValidChallengeAt.After(start) {
		w.ValidChallengeAt = new(probes.ValidChallengeAt)
	}
	began := probes.FirstAt
	if len(schedules) > 0 {
		if first := schedules[len(schedules)-1].At; began.IsZero() || first.Before(began) {
			began = first
		}
		expected, probed := countSlots(schedules, probes.Days, end)
		w.Interval = schedules[0].Interval
		w.Rule = schedules[0].Rule
		w.Expected = &expected
		w.Missed = new(expected - probed)
	}
	w.BeganAt, w.Health = unlessZero(began), healthOf(probes, w, end)
	if passed, failed := float64(w.Passed), float64(w.Failed); passed+failed > 0 {
		w.PassRate = new(passed / (passed + failed))
		w.PassRateLowerBound = new(WilsonLowerBound(passed, failed))
	}
	if probes.Latencies.n > 0 {
		ranked := probes.Latencies.percentiles([...]int{50, 95})
		w.LatencyP50Ms, w.LatencyP95Ms = &ranked[0], &ranked[1]
	}
	return w
}

func unlessZero(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t)
}

func healthOf(probes *Probes, w *entity.Window, end time.Time) entity.Health {
	_, unjudged := fact.NoVerdictReason(w.Rule)
	switch {
	case unjudged:
		return entity.NoVerdict
	case probes.LastAt.IsZero():
		return entity.Unchecked
	case w.Rule == fact.RuleOptedOut, probes.LastAt.Before(w.Interval.AddSlots(end, -2)):
		return entity.Stale
	case probes.Votes.Passed > probes.Votes.Failed:
		return entity.Passing
	case probes.Votes.Passed < probes.Votes.Failed:
		return entity.Failing
	case probes.Votes.Passed > 0: // the locations are evenly divided
		return entity.NoVerdict
	case probes.LastPassed:
		return entity.Passing
	default:
		return entity.Failing
	}
}

// WilsonLowerBound is that of a pass rate, at z = 1.96. There must be a check.
func WilsonLowerBound(passed, failed float64) float64 {
	z, n := 1.96, passed+failed
	return max(0, (passed+z*z/2-z*math.Sqrt(passed*failed/n+z*z/4))/(n+z*z))
}
