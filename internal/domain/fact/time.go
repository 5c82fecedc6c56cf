package fact

import (
	"errors"
	"time"
)

// MaxLead is how far ahead of the clock a fact may be dated.
const MaxLead = 24 * time.Hour

// Earliest is the first moment that a fact may be dated, or a figure asked for.
var Earliest = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Moment is t as it is stored: in UTC, to the millisecond.
func Moment(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// CheckTime refuses a time that no fact can have.
func CheckTime(at, now time.Time) error {
	switch {
	case at.Before(Earliest):
		return errors.New("the time is before the year 2000")
	case at.After(now.Add(MaxLead)):
		return errors.New("the time is more than a day ahead")
	}
	return nil
}
