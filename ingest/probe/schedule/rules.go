// Package schedule decides how often each service is checked (schedule/1), and runs the checks.
package schedule

import (
	"cmp"
	"hash/fnv"
	"slices"
	"time"

	"assay/ingest/probe/findings"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
	"assay/internal/store/facts"
)

const (
	day           = 24 * time.Hour
	deadAfter     = 14 * day
	unlistedAfter = 7 * day
	busyPayers    = 100
	usedPayers    = 5
	settledProbes = 3
	recheckAfter  = 12 * time.Hour
	confirmAfter  = 5 * time.Minute // for a service that an alert names

	// A host's budget is in checks per four weeks, the shortest month. At 20 an hour it leaves room,
	// under the limit of about 23, for rechecks, connection checks and catching up.
	hostBudget = 20 * 24 * 28
	// spread is the part of a slot over which checks fall due. The rest is for those that had to wait.
	spread = 0.8
)

var checksPerFourWeeks = map[fact.Interval]int{fact.Hourly: 24 * 28, fact.Daily: 28, fact.Weekly: 4, fact.Monthly: 1}

// target is a service with all that its schedule depends on.
type target struct {
	id        fact.ID
	check     service.Check
	refusal   outbound.Refusal // what can be held against the check without a look-up
	reviewed  bool
	alerted   bool // one of the operator's alerts names it
	withdrawn bool
	standing  service.Standing

	probes    facts.ProbeRecord
	known     findings.Known
	schedule  fact.Schedule // as stored
	imported  fact.Schedule // the operator's own, if one is in force
	interval  fact.Interval // between its checks, which go on while they give no verdict
	noVerdict string        // why its last check gave none
	triedAt   time.Time     // when that was, or its last probe
	// privateAt is when its name last resolved to an address that is not public; zero if it did not.
	privateAt time.Time
	place     float64 // how far into a slot's spread it falls due, from 0 to 1
	inFlight  bool
}

func (t *target) usage() (payers, calls uint32) {
	if u := t.standing.Usage; u != nil {
		return *cmp.Or(u.Payers, new(uint32)), *cmp.Or(u.Calls, new(uint32))
	}
	return 0, 0
}

func (t *target) wasSilent() bool { return t.probes.Count > 0 && !t.probes.LastAnswered }

// outdated tells whether the last check was another one than applies now, so that its verdict may no longer hold.
func (t *target) outdated() bool {
	if c := t.known.Connection; c != nil && t.check.Method == service.MCP && (c.Endpoint != t.check.URL || c.Version != t.check.Version) {
		return true
	}
	return t.noVerdict == "" && t.probes.LastMethod != t.check.Method
}

// wanted gives the interval of the first rule that matches.
func (t *target) wanted(now time.Time) (fact.Interval, string) {
	payers, _ := t.usage()
	// The last probe must have failed, or a stop of the monitor itself would make every service look dead.
	dead := t.probes.Count > 0 && !t.probes.LastPassed && now.Sub(*cmp.Or(t.probes.LastPassAt, &t.probes.FirstAt)) >= deadAfter
	switch {
	case t.withdrawn:
		return fact.Never, service.RuleWithdrawn
	case t.refusal != "":
		return fact.Never, string(t.refusal)
	case !t.privateAt.IsZero():
		return fact.Never, string(outbound.NotPublic)
	case t.alerted:
		return fact.Hourly, service.RuleAlerted
	case t.imported.Interval != "":
		return t.imported.Interval, t.imported.Rule
	case t.reviewed:
		return fact.Hourly, service.RuleReviewed
	case dead:
		return fact.Monthly, service.RuleDead
	case t.standing.InRegistry && !t.standing.Listed(now.Add(-unlistedAfter)):
		return fact.Monthly, service.RuleUnlisted
	case payers >= busyPayers:
		return fact.Hourly, service.RuleBusy
	case payers >= usedPayers:
		return fact.Daily, service.RuleUsed
	case t.probes.Count < settledProbes:
		return fact.Daily, service.RuleNew
	}
	return fact.Weekly, service.RuleDefault
}

// turn is when a check falls due, and by when it must have run.
type turn struct {
	target        *target
	due, deadline time.Time
}

func (t *target) nextTurn(now time.Time) (turn, bool) {
	interval, last := t.interval, t.triedAt
	if interval == fact.Never || interval == "" {
		// A name that was private is looked up again daily.
		return turn{t, t.privateAt.Add(day), now.Add(day)}, t.schedule.Rule == string(outbound.NotPublic) && !t.privateAt.IsZero()
	}
	start := interval.SlotStart(now)
	if !last.Before(start) {
		start = interval.AddSlots(now, 1)
	}
	end := interval.AddSlots(start, 1)
	next := turn{t, start.Add(time.Duration(t.place * spread * float64(end.Sub(start)))), end}
	if t.outdated() {
		next.due = now
	}
	if recheck := last.Add(recheckAfter); t.probes.Flipped && t.noVerdict == "" && (interval == fact.Weekly || interval == fact.Monthly) && recheck.Before(next.due) {
		next.due, next.deadline = recheck, last.Add(day)
	}
	if confirm := last.Add(confirmAfter); t.alerted && t.probes.Flipped && t.noVerdict == "" && confirm.Before(next.due) {
		next.due, next.deadline = confirm, confirm
	}
	return next, true
}

// host is the services that share one limit.
type host struct {
	hostKey
	targets  []*target // from the most used
	optedOut bool

	busy      bool      // a check is under way
	slow      bool      // its last check took long
	checkedAt time.Time // the start of its last check
	notBefore time.Time // the gate has no turn for it until then
	wake      time.Time // nothing is due before this; zero to look again
}

func byUse(a, b *target) int {
	for _, first := range [][2]bool{{a.alerted, b.alerted}, {a.reviewed, b.reviewed}} {
		if first[0] && !first[1] {
			return -1
		}
		if first[1] && !first[0] {
			return 1
		}
	}
	payersA, callsA := a.usage()
	payersB, callsB := b.usage()
	return cmp.Or(cmp.Compare(payersB, payersA), cmp.Compare(callsB, callsA), cmp.Compare(a.id, b.id))
}

func hashOf(name string) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name))
	return hash.Sum32()
}

// plan sets each target's interval, and returns the changes. From the most used down, each gets the
// shortest interval, no shorter than its own, that leaves a monthly check for all that follow.
func (h *host) plan(now time.Time) []fact.Schedule {
	var changes []fact.Schedule
	budget, waiting := hostBudget, len(h.targets)
	for _, t := range h.targets {
		waiting--
		interval, rule := t.wanted(now)
		if h.optedOut {
			interval, rule = fact.Never, string(outbound.OptedOut)
		}
		for checksPerFourWeeks[interval] > max(budget-waiting, min(budget, 1)) {
			interval, rule = fact.Intervals[slices.Index(fact.Intervals, interval)+1], service.RuleHostCapacity
		}
		budget -= checksPerFourWeeks[interval]
		t.interval = interval
		if interval != fact.Never && t.noVerdict != "" {
			interval, rule = fact.Never, fact.NoVerdictRule(t.noVerdict)
		}
		if (interval != t.schedule.Interval || rule != t.schedule.Rule) && (!t.withdrawn || t.schedule.Interval != "") {
			at := fact.Moment(now)
			if !at.After(t.schedule.At) {
				at = t.schedule.At.Add(time.Millisecond) // the time is the key
			}
			t.schedule = fact.Schedule{Entity: t.id, At: at, Interval: interval, Rule: rule}
			changes = append(changes, t.schedule)
		}
	}
	h.spreadOut()
	h.wake = time.Time{}
	return changes
}

// spreadOut spaces the host's services of each interval evenly, from a phase of the host's own.
func (h *host) spreadOut() {
	const phases = 1009
	phase := float64(hashOf(h.name)%phases) / phases
	members, placed := map[fact.Interval]float64{}, map[fact.Interval]float64{}
	for _, t := range h.targets {
		members[t.interval]++
	}
	for _, t := range h.targets {
		interval := t.interval
		t.place = (placed[interval] + phase) / members[interval]
		placed[interval]++
	}
}

// urgent is the due check with the earliest deadline. With none, it notes when to look again.
func (h *host) urgent(now time.Time) (best turn, found bool) {
	if h.busy || h.optedOut || now.Before(h.wake) || now.Before(h.notBefore) {
		return best, false
	}
	wake := now.Add(time.Hour)
	for _, t := range h.targets {
		switch next, ever := t.nextTurn(now); {
		case !ever || t.inFlight:
		case next.due.After(now):
			wake = slices.MinFunc([]time.Time{wake, next.due}, time.Time.Compare)
		case !found || next.deadline.Before(best.deadline):
			best, found = next, true
		}
	}
	if !found {
		h.wake = wake
	}
	return best, found
}
