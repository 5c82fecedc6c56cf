package window

import (
	"iter"
	"math/bits"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

const hoursPerDay, secondsPerHour = 24, 3600

// ProbedDay is a day's number from 1970, above 24 bits of which n is set if hour n had a probe.
type ProbedDay int64

// DayOf joins a day's number and its bits.
func DayOf(number, hours int64) ProbedDay { return ProbedDay(number<<hoursPerDay | hours) }

// Run is one or more slots of one interval, end to end.
type Run struct {
	Interval    fact.Interval
	From, Until time.Time
}

// Slots yields each slot's start and end.
func (r Run) Slots() iter.Seq2[time.Time, time.Time] {
	return func(yield func(from, until time.Time) bool) {
		for from := r.From; from.Before(r.Until); {
			until := r.Interval.AddSlots(from, 1)
			if !yield(from, until) {
				return
			}
			from = until
		}
	}
}

// Expected yields the slots that end within the window and had one interval in force throughout. The schedules are newest first.
func Expected(schedules []fact.Schedule, end time.Time) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		start := end.Add(-entity.WindowLength)
		until := end
		for i, schedule := range schedules {
			interval := schedule.Interval
			if i+1 < len(schedules) && schedules[i+1].Interval == interval {
				continue // only the rule changed
			}
			run := Run{Interval: interval, From: interval.SlotStart(start), Until: interval.SlotStart(until)}
			if run.From.Before(schedule.At) {
				run.From = interval.AddSlots(schedule.At.Add(-time.Nanosecond), 1)
			}
			if interval != fact.Never && run.From.Before(run.Until) && !yield(run) {
				return
			}
			until = schedule.At
		}
	}
}

func countSlots(schedules []fact.Schedule, days []ProbedDay, end time.Time) (expected, probed uint32) {
	for run := range Expected(schedules, end) {
		if run.Interval == fact.Hourly {
			expected += uint32(run.Until.Sub(run.From) / time.Hour)
			probed += probedHours(days, run.From, run.Until)
			continue
		}
		for from, until := range run.Slots() {
			expected++
			probed += min(1, probedHours(days, from, until))
		}
	}
	return expected, probed
}

// probedHours counts the hours with a probe between two full hours.
func probedHours(days []ProbedDay, from, until time.Time) (count uint32) {
	first := from.Unix() / secondsPerHour
	after := until.Unix() / secondsPerHour
	for _, day := range days {
		midnight := int64(day) >> hoursPerDay * hoursPerDay
		bit := func(hour int64) uint64 { return 1 << min(max(hour-midnight, 0), hoursPerDay) }
		count += uint32(bits.OnesCount64(uint64(day) & (bit(after) - bit(first))))
	}
	return count
}
