// Package checkdays splits a service's 30-day window into UTC days, by the rules of the windows_at view.
package checkdays

import (
	"slices"
	"time"

	"assay/internal/entity"
	"assay/internal/fact"
)

// Lookback is how far before the window's end a check can matter: a monthly slot may begin a month before the window.
const Lookback = entity.WindowLength + 32*24*time.Hour

// Day is the part of the window that lies in one UTC day.
type Day struct {
	Start          time.Time
	Passed, Failed int
	Missed         *int
}

// Check is one probe's verdict.
type Check struct {
	At     time.Time
	Passed bool
}

// Split divides the window that ends at end. The checks are in any order, the schedules newest first, and none is after end.
func Split(end time.Time, checks []Check, schedules []fact.Schedule) []Day {
	start := end.Add(-entity.WindowLength)
	first := fact.Daily.SlotStart(start)
	dayOf := func(t time.Time) int { return int(t.Sub(first) / (24 * time.Hour)) }
	days := make([]Day, dayOf(end)+1)
	for i := range days {
		days[i].Start = first.AddDate(0, 0, i)
		if len(schedules) > 0 && schedules[len(schedules)-1].At.Before(first.AddDate(0, 0, i+1)) {
			days[i].Missed = new(0)
		}
	}
	times := make([]time.Time, len(checks))
	for i, check := range checks {
		switch times[i] = check.At; {
		case !check.At.After(start):
		case check.Passed:
			days[dayOf(check.At)].Passed++
		default:
			days[dayOf(check.At)].Failed++
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	for _, slot := range dueSlots(start, end, schedules) {
		if next, _ := slices.BinarySearchFunc(times, slot.from, time.Time.Compare); next == len(times) || !times[next].Before(slot.until) {
			*days[dayOf(slot.until.Add(-time.Nanosecond))].Missed++
		}
	}
	return days
}

type span struct{ from, until time.Time }

// dueSlots lists the slots that end in (start, end] and had one interval in force throughout.
func dueSlots(start, end time.Time, schedules []fact.Schedule) []span {
	var slots []span
	for i, schedule := range schedules {
		interval := schedule.Interval
		if i+1 < len(schedules) && schedules[i+1].Interval == interval {
			continue // only the rule changed
		}
		for n := 0; interval != fact.Never; n-- {
			slot := span{interval.AddSlots(end, n-1), interval.AddSlots(end, n)}
			if slot.from.Before(schedule.At) || !slot.until.After(start) {
				break
			}
			slots = append(slots, slot)
		}
		end = schedule.At
	}
	return slots
}
