package files

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"assay/ingest/files/cell"
	"assay/ingest/files/records"
	"assay/internal/domain/fact"
)

// Row is the row being read. A getter gives the zero value for an empty cell or one that it refuses,
// and the first refusal stands for the row.
type Row struct {
	job     *importJob
	reader  records.Reader
	columns []Column
	keyOnly bool        // only the key's columns are read
	stored  fact.Values // of the fact that the row corrects

	scan     *fileScan // nil until it is needed
	scanFile func() (*fileScan, error)
	dateFile func() error // sets the job's time before the first undated row takes it
	fatal    error        // refuses the whole file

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

func (r *Row) begin(record *records.Record) {
	r.record = record
	r.faultyColumn, r.cause = "", record.Broken
	r.undated.thisRow, r.misplaced.thisRow = false, false
}

// scanned looks at the whole file, the first time that a row depends on it. That waits for the end of a stream.
func (r *Row) scanned() *fileScan {
	if r.scan == nil {
		var err error
		r.scan, err = r.scanFile()
		if err != nil {
			r.scan, r.fatal = &fileScan{}, r.job.Unreadable(err)
		}
	}
	return r.scan
}

func (r *Row) accept() {
	r.undated.accept(r.record.Line)
	r.misplaced.accept(r.record.Line)
}

// extent names the row's sheet, or warns where two stray quotes may have made one row of several.
func (r *Row) extent() string {
	if r.record.Sheet != "" {
		return " (in the sheet " + cell.Quote(r.record.Sheet) + ")"
	}
	if r.record.LastLine == r.record.Line {
		return ""
	}
	return fmt.Sprintf(" (quotes make this row run to line %d)", r.record.LastLine)
}

// Refuse makes this a bad row.
func (r *Row) Refuse(column, format string, args ...any) {
	if r.cause != "" {
		return
	}
	r.faultyColumn, r.cause = column, fmt.Sprintf(format, args...)
	if !utf8.ValidString(r.raw(column).Text) {
		r.cause = errNotUTF8.Error()
	}
}

func (r *Row) check(column string, err error) bool {
	if err != nil {
		r.Refuse(column, "%v", err)
	}
	return err == nil
}

// Has tells whether the row has a value in a column.
func (r *Row) Has(column string) bool { return r.raw(column).Text != "" }

// states is Has, but in a correction an empty cell says that there is no value.
func (r *Row) states(column string) bool {
	return r.Has(column) || r.stored != nil && !r.raw(column).Absent
}

// columnIndex searches from the column that was read last, since getters mostly want that one or the next.
func (r *Row) columnIndex(column string) int {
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

// raw gives a column's cell, whatever it holds.
func (r *Row) raw(column string) records.Cell {
	index := r.columnIndex(column)
	if index < 0 || r.keyOnly && !r.columns[index].Key {
		return records.Cell{Absent: true}
	}
	return r.record.Cells[index]
}

// single refuses a list or an object.
func (r *Row) single(column string) records.Cell {
	c := r.raw(column)
	if c.Shape == records.Nested {
		r.Refuse(column, "%s is not a single value", cell.Quote(c.Text))
		return records.Cell{}
	}
	return c
}

// cell is single, and refuses an empty cell that is required.
func (r *Row) cell(column string) records.Cell {
	c := r.single(column)
	if c.Text != "" {
		return c
	}
	if index := r.columnIndex(column); index >= 0 && r.columns[index].Required && (r.columns[index].Key || !r.keyOnly) {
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
