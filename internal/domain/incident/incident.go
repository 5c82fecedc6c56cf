// Package incident has the rules by which checks open and resolve incidents, and by which several locations agree.
package incident

import (
	"slices"
	"time"

	"assay/internal/domain/fact"
)

// reorderSlack is how far the checks of several locations can arrive out of their order: about the longest time limit of one.
const reorderSlack = time.Minute

// Incident is a time when a service was down. Its key is entity and start.
type Incident struct {
	Entity     fact.ID
	Start      time.Time  // the first of the two failed checks
	OpenedAt   time.Time  // the second
	End        *time.Time // the first of the two passes; nil while it is open
	ResolvedAt *time.Time // the second
	Reason     string     // of the first failed check
	Imported   bool       // the check that opened it was not made by Assay
	Retracted  bool       // late or corrected checks have shown that it did not happen
}

// Open tells whether it still lasts.
func (i Incident) Open() bool { return i.End == nil && !i.Retracted }

// Replay computes one service's incidents again from a moment on.
type Replay struct {
	entity    fact.ID
	since     time.Time
	stored    []Incident
	found     []Incident
	locations Locations
}

// NewReplay takes the stored incidents that were not resolved before since, oldest first.
func NewReplay(entity fact.ID, since time.Time, stored []Incident) *Replay {
	r := &Replay{entity: entity, since: since, stored: stored}
	if len(stored) > 0 && stored[0].OpenedAt.Before(since) {
		open := stored[0]
		open.End, open.ResolvedAt = nil, nil
		r.found = []Incident{open}
	}
	return r
}

// Add takes the checks in the order of their times: the last few of each location before since, and all from then on.
func (r *Replay) Add(c Check) {
	r.locations.Add(c)
	open := len(r.found) > 0 && r.found[len(r.found)-1].Open()
	if c.At.Before(r.since) || c.Passed != open {
		return
	}
	first, confirmed := r.locations.confirmation(c)
	switch {
	case !confirmed:
	case open:
		last := &r.found[len(r.found)-1]
		last.End = new(slices.MaxFunc([]time.Time{first.At, last.OpenedAt}, time.Time.Compare))
		last.ResolvedAt = new(c.At)
	default:
		r.found = append(r.found, Incident{Entity: r.entity, Start: first.At, OpenedAt: c.At, Reason: first.Reason, Imported: c.Imported})
	}
}

// Changes lists the rows to store: the incidents that are new or differ, and those that are retracted.
func (r *Replay) Changes() []Incident {
	var changes []Incident
	unmatched := slices.Clone(r.stored)
	for _, found := range r.found {
		i := slices.IndexFunc(unmatched, func(stored Incident) bool { return r.same(stored, found) })
		if i < 0 {
			changes = append(changes, found)
			continue
		}
		stored := unmatched[i]
		unmatched = slices.Delete(unmatched, i, i+1)
		found.Start = stored.Start
		if stored.End != nil && found.End != nil && r.near(*stored.End, *found.End) {
			found.End = stored.End
		}
		if !found.equal(stored) {
			changes = append(changes, found)
		}
	}
	for _, stored := range unmatched {
		stored.Retracted = true
		changes = append(changes, stored)
	}
	return changes
}

// same keeps an incident's identity when a slow check of another location moves its start a little.
func (r *Replay) same(a, b Incident) bool {
	overlap := (a.End == nil || a.End.After(b.Start)) && (b.End == nil || b.End.After(a.Start))
	return a.Start.Equal(b.Start) || overlap && r.near(a.Start, b.Start)
}

func (r *Replay) near(a, b time.Time) bool {
	return a.Equal(b) || len(r.locations) > 1 && a.Sub(b).Abs() <= reorderSlack
}

func (i Incident) equal(other Incident) bool {
	sameTime := func(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }
	return i.OpenedAt.Equal(other.OpenedAt) && sameTime(i.End, other.End) && sameTime(i.ResolvedAt, other.ResolvedAt) && i.Reason == other.Reason
}
