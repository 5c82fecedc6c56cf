package files

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"assay/ingest/internal/files/cell"
	"assay/ingest/internal/files/records"
	"assay/internal/fact"
)

// Row is the row being read. A getter gives the zero value for an empty cell or one that it refuses,
// and the first refusal stands for the row.
type Row struct {
	job     *Job
	reader  records.Reader
	columns []records.Column
	numbers cell.Numbers

	record              *records.Record
	lastPlace           int
	at                  time.Time
	faultyColumn, cause string

	undated, misplaced tally
	ids                strings.Builder
	textBytes          int // held by the rows since the last flush

	// Neighbouring rows mostly repeat ids, times and labels.
	lastID   fact.ID
	timeText string
	time     time.Time
	labels   [][]string // by column
}

// tally counts the good rows that have some trait.
type tally struct {
	thisRow          bool
	count, firstLine int
}

func (t *tally) accept(line int) {
	if !t.thisRow {
		return
	}
	if t.count++; t.count == 1 {
		t.firstLine = line
	}
}

func (r *Row) advance() (err error) {
	if r.record, err = r.reader.Next(); err != nil {
		return err
	}
	r.faultyColumn, r.cause = "", r.record.Broken
	r.undated.thisRow, r.misplaced.thisRow = false, false
	return nil
}

func (r *Row) accept() {
	r.undated.accept(r.record.Line)
	r.misplaced.accept(r.record.Line)
}

// extent warns where two stray quotes may have made one row of several.
func (r *Row) extent() string {
	if r.record.LastLine == r.record.Line {
		return ""
	}
	return fmt.Sprintf(" (quotes make this row run to line %d)", r.record.LastLine)
}

// Retracting is true when only the key's columns are read.
func (r *Row) Retracting() bool { return r.job.amendment != nil && r.job.amendment.Retract }

// Refuse makes this a bad row.
func (r *Row) Refuse(column, format string, args ...any) {
	if r.cause == "" {
		r.faultyColumn, r.cause = column, fmt.Sprintf(format, args...)
	}
}

func (r *Row) check(column string, err error) bool {
	if err != nil {
		r.Refuse(column, "%v", err)
	}
	return err == nil
}

// Has tells whether the row has a value in a column.
func (r *Row) Has(column string) bool {
	place := r.place(column)
	return place >= 0 && r.record.Cells[place].Text != ""
}

// place starts from the column that was read last, since getters mostly want that one or the next.
func (r *Row) place(column string) int {
	for range r.columns {
		if r.columns[r.lastPlace].Name == column {
			return r.lastPlace
		}
		if r.lastPlace++; r.lastPlace == len(r.columns) {
			r.lastPlace = 0
		}
	}
	return -1
}

// cell gives a column's single value.
func (r *Row) cell(column string) records.Cell {
	place := r.place(column)
	if place < 0 {
		return records.Cell{}
	}
	c := r.record.Cells[place]
	switch {
	case c.Shape == records.Nested:
		r.Refuse(column, "%s is not a single value", cell.Quote(c.Text))
		return records.Cell{}
	case c.Text == "" && r.columns[place].Required:
		r.Refuse(column, "a value is required")
	}
	return c
}

// Entity reads the entity column.
func (r *Row) Entity() fact.ID { return r.ID(entityColumn.Name) }

// scoredEntity and checkedEntity read it for a fact that counts for one family of kinds only.
func (r *Row) scoredEntity() fact.ID  { return r.entityWhere(true) }
func (r *Row) checkedEntity() fact.ID { return r.entityWhere(false) }

func (r *Row) entityWhere(scored bool) fact.ID {
	id := r.Entity()
	r.misplaced.thisRow = id.Kind().Scored() != scored
	return id
}

const (
	idChunkBytes = 64 << 10
	usualIDBytes = 80 // the number of rows in a batch allows for these
)

// ID reads an entity's id. Parsing it again is faster than looking it up among a hundred thousand.
func (r *Row) ID(column string) fact.ID {
	text := r.cell(column).Text
	switch text {
	case "":
		return ""
	case string(r.lastID):
		return r.lastID
	}
	id, err := fact.ParseID(text)
	if err != nil && !utf8.ValidString(text) {
		err = errNotUTF8
	}
	if !r.check(column, err) {
		return ""
	}
	r.textBytes += max(0, len(id)-usualIDBytes)
	// A cell shares the memory of its whole line. Copies that lie together cost the collector next to nothing.
	if r.ids.Len()+len(id) > r.ids.Cap() {
		r.ids.Reset()
		r.ids.Grow(idChunkBytes)
	}
	r.ids.WriteString(string(id))
	r.lastID = fact.ID(r.ids.String()[r.ids.Len()-len(id):])
	return r.lastID
}

// At reads the at column, and dates a row that has no time.
func (r *Row) At() time.Time {
	r.at = r.Time(atColumn.Name)
	if !r.Has(atColumn.Name) && r.job.needTime {
		r.Refuse(atColumn.Name, "give the row a time, or the request an `at`, so that a retry stores it only once")
	} else if !r.Has(atColumn.Name) {
		r.at, r.undated.thisRow = r.job.At, true
		if err := fact.CheckTime(r.at, r.job.Now); err != nil {
			r.Refuse(atColumn.Name, "the file's own time would date this row, but %v: pass --at", err)
		}
	}
	return r.at
}

// Time reads a moment that a fact may be dated.
func (r *Row) Time(column string) time.Time {
	text := r.cell(column).Text
	if text == "" {
		return time.Time{}
	}
	if text != r.timeText {
		at, err := cell.Time(text, r.job.dates)
		if !r.check(column, err) || !r.check(column, fact.CheckTime(at, r.job.Now)) {
			return time.Time{}
		}
		r.timeText, r.time = text, fact.Moment(at)
	}
	return r.time
}

var errNotUTF8 = errors.New("the text is not UTF-8: save the file as UTF-8")
