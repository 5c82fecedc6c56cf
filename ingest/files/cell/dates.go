package cell

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

var orders = [...]DateOrder{DayFirst, MonthFirst, YearFirst}

// Dates settles the order in which one file writes dates such as 03/04/2026. It is shown every time of the file first.
type Dates struct {
	Latest time.Time // a two-digit year that would lie after this does not stand first

	last     string
	ruledOut [len(orders)]string              // by this date, for each order
	doubts   [len(orders)][len(orders)]string // a date that each pair of orders reads differently
}

// Observe takes note of one cell.
func (d *Dates) Observe(text string) {
	if text == d.last || len(text) < len("1/1/26") || len(text) > maxTimeBytes || allDigits(text[:3]) {
		return
	}
	d.last = text
	day := plainSpelling(text)
	if parts := dateAndClock.FindStringSubmatch(day); parts != nil {
		day = parts[1]
	}
	if parts := yearLast.FindStringSubmatch(day); parts == nil || parts[2] == "." {
		return
	}
	var readings [len(orders)]time.Time
	for i, order := range orders {
		if at, err := date(day, order); err == nil && (order != YearFirst || !at.After(d.Latest)) {
			readings[i] = at
		}
	}
	if readings == [len(orders)]time.Time{} {
		return // a bad row shows nothing
	}
	for i, reading := range readings {
		if reading.IsZero() && d.ruledOut[i] == "" {
			d.ruledOut[i] = strings.Clone(text)
		}
		for j, other := range readings[:i] {
			if d.doubts[j][i] == "" && !reading.IsZero() && !other.IsZero() && !reading.Equal(other) {
				d.doubts[j][i] = strings.Clone(text)
			}
		}
	}
}

// Order is the one that fits every date. It is an error if none does or several do, and some date depends on it.
func (d *Dates) Order() (DateOrder, error) {
	var fitting DateOrder
	var doubtful string
	for i, order := range orders {
		if d.ruledOut[i] == "" {
			fitting = cmp.Or(fitting, order)
		}
		for j, example := range d.doubts[i] {
			if example != "" && d.ruledOut[i] == "" && d.ruledOut[j] == "" {
				return "", fmt.Errorf("%[1]s could be %[2]s or %[3]s, and no other date in the file tells: pass --dates %[2]s or --dates %[3]s",
					Quote(example), order, orders[j])
			}
			doubtful = cmp.Or(doubtful, example)
		}
	}
	if fitting == "" && doubtful != "" {
		return "", fmt.Errorf("%s is not day-first and %s is not month-first, so %s could be either: mend one, or pass --dates",
			Quote(d.ruledOut[0]), Quote(d.ruledOut[1]), Quote(doubtful))
	}
	return fitting, nil
}

// NeedsOrder tells whether Time failed only for want of an order.
func NeedsOrder(err error) bool { return errors.Is(err, errTwoOrders) }

// LooksLikeTime tells whether text is a date, or would be one with an order or an offset.
func LooksLikeTime(text string) bool {
	_, err := Time(text, "")
	return err == nil || NeedsOrder(err) || errors.Is(err, errZoneName)
}

// HasClock tells whether a date comes with a time of day.
func HasClock(text string) bool {
	return strings.Contains(text, ":") || allDigits(text) && len(text) >= len("1769817600")
}

// IsClock tells whether text is a time of day without a date.
func IsClock(text string) bool {
	hour, _, found := strings.Cut(text, ":")
	return found && len(hour) <= 2 && allDigits(hour)
}

// OnDay reads a time of day, with any offset, on the day of a date.
func OnDay(day time.Time, clock string) (time.Time, error) {
	if !IsClock(clock) {
		return time.Time{}, fmt.Errorf("%s is not a time of day: write it like 14:30:00", Quote(clock))
	}
	return Time(day.Format(time.DateOnly)+" "+clock, "")
}
