// Package checkdays splits a service's 30-day window into UTC days.
package checkdays

import (
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/window"
)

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
	for run := range window.Expected(schedules, end) {
		for from, until := range run.Slots() {
			if next, _ := slices.BinarySearchFunc(times, from, time.Time.Compare); next == len(times) || !times[next].Before(until) {
				*days[dayOf(until.Add(-time.Nanosecond))].Missed++
			}
		}
	}
	return days
}
