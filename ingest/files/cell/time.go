package cell

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder settles dates such as 03/04/2026. The zero value refuses them.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "day-first"
	MonthFirst DateOrder = "month-first"
	YearFirst  DateOrder = "year-first" // as in 26/01/31
)

const maxTimeBytes = 80

var (
	errNotATime  = errors.New("is not a time: write it like 2026-01-31 or 2026-01-31T14:30:00Z")
	errTwoOrders = errors.New("could be day-first or month-first: write it like 2026-01-31, or pass --dates day-first or --dates month-first")
	errZoneName  = errors.New("names its time zone, and names are ambiguous: write an offset such as +01:00")

	dateAndClock = regexp.MustCompile(`^(.+?)(?:t|,? |, ?| at )(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]m)? ?(.*)$`)
	offset       = regexp.MustCompile(`^(?:z|utc|gmt)? ?(?:([+-])(\d\d?)(?::?([0-5]\d))?(?: \(.*\)| [a-z]{3,5})?)?$`)
	zoneName     = regexp.MustCompile(`^[a-z/_]+$`)
	yearLast     = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)$`)
	weekday      = regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* `)
	ordinal      = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)

	punctuation = strings.NewReplacer("-", " ", "/", " ", ".", " ", ",", " ")
	dateLayouts = []string{"2006 1 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2 Jan 06", "Jan 2 06", "20060102"}
)

// Time reads a date, with or without a time of day. Without a zone it is in UTC.
func Time(text string, order DateOrder) (time.Time, error) {
	if at, ok := isoTime(text); ok {
		return at, nil
	}
	at, err := time.Time{}, errNotATime
	if len(text) <= maxTimeBytes {
		at, err = spelledTime(plainSpelling(text), order)
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("%s %w", Quote(text), err)
	}
	return at, nil
}

func plainSpelling(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}

// isoTime is the quick way for the spellings that large exports use.
func isoTime(text string) (time.Time, bool) {
	const dateEnd = len(time.DateOnly)
	layout := time.RFC3339
	if len(text) <= dateEnd {
		layout = time.DateOnly
	} else if text[dateEnd] == ' ' {
		text = text[:dateEnd] + "T" + text[dateEnd+1:] + "Z" // RFC 3339 has a parser of its own, several times as fast
	}
	at, err := time.Parse(layout, text)
	return at.UTC(), err == nil
}

func spelledTime(text string, order DateOrder) (time.Time, error) {
	if whole, fraction, _ := strings.Cut(strings.Replace(text, ",", ".", 1), "."); allDigits(whole + fraction) {
		return countedTime(whole, fraction)
	}
	parts := dateAndClock.FindStringSubmatch(text)
	if parts == nil {
		return date(text, order)
	}
	day, err := date(parts[1], order)
	if err != nil {
		return time.Time{}, err
	}
	hour, minute, second, half := number(parts[2]), number(parts[3]), number(parts[4]), parts[6]
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return time.Time{}, errNotATime
	}
	if half != "" {
		hour %= 12
	}
	if half == "pm" {
		hour += 12
	}
	east, err := zoneOffset(parts[7])
	return day.Add(time.Duration(hour*3600+minute*60+second)*time.Second + milliseconds(parts[5]) - east), err
}

// countedTime reads a bare number. Since the year 2000, its length tells what it counts.
func countedTime(whole, fraction string) (time.Time, error) {
	switch len(whole) {
	case 5: // a spreadsheet's days, rounded to the second that it shows
		days, _ := strconv.ParseFloat(whole+"."+fraction, 64)
		const unixEpochDay, secondsPerDay = 25569, 86400
		return time.Unix(int64(math.Round((days-unixEpochDay)*secondsPerDay)), 0).UTC(), nil
	case 8:
		if at, err := time.Parse("20060102", whole); err == nil && fraction == "" {
			return at, nil
		}
	case 10, 13, 16, 19: // Unix seconds, milliseconds, microseconds or nanoseconds
		return time.Unix(int64(number(whole[:10])), 0).Add(milliseconds(whole[10:] + fraction)).UTC(), nil
	}
	return time.Time{}, errNotATime
}

func date(text string, order DateOrder) (time.Time, error) {
	if parts := yearLast.FindStringSubmatch(text); parts != nil {
		return yearLastDate(parts[1], parts[2], parts[3], parts[4], order)
	}
	text = strings.Join(strings.Fields(punctuation.Replace(text)), " ")
	text = ordinal.ReplaceAllString(weekday.ReplaceAllString(text, ""), "$1")
	text = strings.Replace(text, "sept ", "sep ", 1)
	for _, layout := range dateLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errNotATime
}

func yearLastDate(day, mark, month, year string, order DateOrder) (time.Time, error) {
	first, second := number(day), number(month)
	shortYear := len(year) == 2 // then the year may stand first, too
	switch {
	case order != "":
	case mark == ".": // no country writes the month first with dots
		order = DayFirst
	case shortYear || first <= 12 && second <= 12 && first != second:
		return time.Time{}, errTwoOrders
	case second > 12:
		order = MonthFirst
	}
	if order == MonthFirst {
		day, month = month, day
	}
	if order == YearFirst {
		if !shortYear || len(day) < 2 {
			return time.Time{}, errNotATime
		}
		day, year = year, day
	}
	if shortYear {
		year = "20" + year
	}
	at, err := time.Parse("2006 1 2", year+" "+month+" "+day)
	if err != nil {
		return time.Time{}, errNotATime
	}
	return at, nil
}

func zoneOffset(text string) (time.Duration, error) {
	parts := offset.FindStringSubmatch(text)
	switch {
	case parts == nil && zoneName.MatchString(text):
		return 0, errZoneName
	case parts == nil || number(parts[2]) > 14:
		return 0, errNotATime
	}
	east := time.Duration(number(parts[2])*60+number(parts[3])) * time.Minute
	if parts[1] == "-" {
		east = -east
	}
	return east, nil
}

func milliseconds(fraction string) time.Duration {
	return time.Duration(number((fraction + "000")[:3])) * time.Millisecond
}

// number reads digits that a pattern has matched; none are 0.
func number(digits string) int {
	value, _ := strconv.Atoi(digits)
	return value
}
