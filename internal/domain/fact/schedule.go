package fact

import (
	"strings"
	"time"
)

// Schedule says how often a service is checked from At on. Its key is entity and time.
type Schedule struct {
	Entity   ID
	At       time.Time
	Interval Interval
	Rule     string
}

// noVerdictRule begins the rule of a service whose last check could not be judged. The view windows_as_of has it too.
const noVerdictRule = "no-verdict:"

// NoVerdictRule is stored, with the interval Never, for as long as checks give no verdict. So they count as neither failed nor missed.
func NoVerdictRule(reason string) string { return noVerdictRule + reason }

// NoVerdictReason is the reason in such a rule. Any other rule comes back as it is.
func NoVerdictReason(rule string) (reason string, found bool) {
	return strings.CutPrefix(rule, noVerdictRule)
}

// Interval is the length of a schedule's slots, which follow the UTC calendar.
type Interval string

// The intervals. Never means that the service is not checked.
const (
	Hourly  Interval = "hourly"
	Daily   Interval = "daily"
	Weekly  Interval = "weekly"
	Monthly Interval = "monthly"
	Never   Interval = "none"
)

// Intervals lists them from the shortest.
var Intervals = []Interval{Hourly, Daily, Weekly, Monthly, Never}

// SlotStart is the start of the slot that holds t. Weeks start on Monday; Never counts in days.
func (i Interval) SlotStart(t time.Time) time.Time {
	t = t.UTC()
	switch i {
	case Hourly:
		return t.Truncate(time.Hour)
	case Weekly:
		return t.Truncate(7 * 24 * time.Hour) // the zero time is a Monday
	case Monthly:
		return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)
	default:
		return t.Truncate(24 * time.Hour)
	}
}

// AddSlots is the start of the slot n after the one that holds t.
func (i Interval) AddSlots(t time.Time, n int) time.Time {
	start := i.SlotStart(t)
	switch i {
	case Hourly:
		return start.Add(time.Duration(n) * time.Hour)
	case Weekly:
		return start.AddDate(0, 0, 7*n)
	case Monthly:
		return start.AddDate(0, n, 0)
	default:
		return start.AddDate(0, 0, n)
	}
}
