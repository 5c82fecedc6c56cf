package files

import (
	"time"

	"assay/ingest/files/cell"
	"assay/internal/domain/fact"
)

// At reads the row's time, from one column or from a date and a time of day, and dates a row that has none.
func (r *Row) At() time.Time {
	date, clock := r.single(atColumn.Name), r.raw(clockColumn.Name)
	switch {
	case date.Text == "" && (clock.Text == "" || !date.Absent):
		r.at = r.undatedTime()
	case date.Absent:
		r.at = r.Time(clockColumn.Name)
	case clock.Absent || cell.HasClock(date.Text):
		r.at = r.Time(atColumn.Name)
	default:
		r.at = r.onDay(r.Time(atColumn.Name), clock.Text)
	}
	return r.at
}

func (r *Row) onDay(day time.Time, clock string) time.Time {
	switch {
	case day.IsZero() || !day.Equal(day.Truncate(24*time.Hour)): // refused, or a spreadsheet's number with a fraction
		return day
	case !cell.IsClock(clock) && cell.HasClock(clock): // it has a date of its own
		at := r.Time(clockColumn.Name)
		if at.Sub(day.Add(12*time.Hour)).Abs() > 26*time.Hour {
			r.Refuse(clockColumn.Name, "%s is not on the row's date", cell.Quote(clock))
		}
		return at
	}
	at, err := cell.OnDay(day, clock)
	if !r.check(clockColumn.Name, err) || !r.check(clockColumn.Name, fact.CheckTime(at, r.job.Now)) {
		return time.Time{}
	}
	return fact.Moment(at)
}

func (r *Row) undatedTime() time.Time {
	const column = "at"
	if r.job.at.IsZero() {
		switch {
		case r.columns[r.columnIndex(column)].Required:
			r.Refuse(column, "a value is required")
		case !r.single(column).Absent || r.scanned().dated:
			r.Refuse(column, "the file is dated, and this row is not: give it a time, or pass --at for the rows without one")
		case r.job.needTime:
			r.Refuse(column, "give the row a time, or the request an `at`, so that a retry stores it only once")
		case r.dateFile != nil && r.fatal == nil:
			r.fatal = r.dateFile()
			r.dateFile = nil
		}
	} else if r.undated.count == 0 && columnOfTimes(r.reader) != "" {
		r.scanned() // which refuses the file if that column is all that tells its rows apart
	}
	r.undated.thisRow = true
	if err := fact.CheckTime(r.job.At, r.job.Now); err != nil {
		r.Refuse(column, "the file's own time would date this row, but %v: pass --at", err)
	}
	return r.job.At
}

// Time reads a moment that a fact may be dated.
func (r *Row) Time(column string) time.Time {
	text := r.cell(column).Text
	if text == "" {
		return time.Time{}
	}
	if text != r.timeText {
		at, err := cell.Time(text, r.job.dates)
		if cell.NeedsOrder(err) {
			at, err = cell.Time(text, r.scanned().order)
		}
		if !r.check(column, err) || !r.check(column, fact.CheckTime(at, r.job.Now)) {
			return time.Time{}
		}
		r.timeText, r.time = text, fact.Moment(at)
	}
	return r.time
}
