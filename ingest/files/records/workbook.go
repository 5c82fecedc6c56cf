package records

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"assay/ingest/files/cell"
)

// Limits on a workbook, which is held in memory while it is packed.
const (
	maxWorkbookBytes = 64 << 20
	maxUnpackedBytes = 1 << 30
	// The library tells a cell's type and format only from a sheet that is all in memory. Larger ones are read as text.
	maxTypedBytes = 16 << 20
)

const (
	daysFrom1900To1904 = 1462
	latestSerialDay    = 100_000
)

var errNoWorkbook = errors.New("this is a damaged workbook or another zip archive: save the sheet as .xlsx or CSV, or unpack the archive")

// workbook reads, one after another, the sheets whose header fits best.
type workbook struct {
	table

	file     *excelize.File
	columns  []Column
	typed    bool
	from1904 bool
	waiting  []sheet
	name     string
	rows     *excelize.Rows
	cells    []string
}

type sheet struct {
	name   string
	header header
	titles int
}

// OpenWorkbook starts reading an .xlsx file.
func OpenWorkbook(content *io.SectionReader, columns []Column) (Reader, error) {
	unpacked, err := unpackedSize(content)
	if err != nil {
		return nil, &Error{Err: err}
	}
	file, err := excelize.OpenReader(io.NewSectionReader(content, 0, content.Size()), excelize.Options{UnzipSizeLimit: maxUnpackedBytes})
	if err != nil {
		return nil, &Error{Err: errNoWorkbook}
	}
	w := &workbook{file: file, columns: columns, typed: unpacked <= maxTypedBytes}
	if properties, err := file.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		w.from1904 = *properties.Date1904
	}
	err = w.chooseSheets()
	if err == nil {
		err = w.nextSheet()
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func unpackedSize(content *io.SectionReader) (size uint64, err error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return 0, errNoWorkbook
	}
	for _, entry := range archive.File {
		size += min(entry.UncompressedSize64, maxUnpackedBytes+1)
	}
	if content.Size() > maxWorkbookBytes || size > min(maxUnpackedBytes, FreeBytes+MaxExpansion*uint64(content.Size())) {
		return 0, fmt.Errorf("the workbook is larger than %d MiB, or unpacks to too much: save the sheet as CSV", maxWorkbookBytes>>20)
	}
	return size, nil
}

func (w *workbook) chooseSheets() error {
	names := w.file.GetSheetList()
	if len(names) == 0 {
		return &Error{Err: errNoWorkbook}
	}
	var sheets []sheet
	var best header
	for _, name := range names {
		s := sheet{name: name}
		if visible, _ := w.file.GetSheetVisible(name); visible {
			s = w.findHeader(name)
		}
		if compareFit(s.header, best) > 0 {
			best = s.header
		}
		sheets = append(sheets, s)
	}
	if !best.complete() {
		return best.refusal(w.columns)
	}
	for _, s := range sheets {
		if compareFit(s.header, best) == 0 {
			w.waiting = append(w.waiting, s)
		} else {
			w.layout.SkippedSheets = append(w.layout.SkippedSheets, s.name)
		}
	}
	return nil
}

func compareFit(a, b header) int {
	return cmp.Or(cmp.Compare(min(a.found, 1), min(b.found, 1)), len(b.missing)-len(a.missing), a.found-b.found, len(b.names)-len(a.names))
}

// findHeader gives a sheet's first row that names every required column, or else the nearest to one.
func (w *workbook) findHeader(name string) sheet {
	s := sheet{name: name}
	rows, err := w.file.Rows(name)
	if err != nil {
		return s // a chart has no rows
	}
	defer func() { _ = rows.Close() }()
	for line := 1; line <= MaxTitleLines+1 && !s.header.complete() && rows.Next(); line++ {
		cells, err := cellsOf(rows)
		if err != nil {
			break
		}
		h := matchHeader(cells, w.columns)
		h.line = line
		if h.complete() || h.found > s.header.found {
			s.header = h
		}
		if len(cells) > 0 && !h.complete() {
			s.titles++
		}
	}
	return s
}

func cellsOf(rows *excelize.Rows) ([]string, error) {
	cells, err := rows.Columns(excelize.Options{RawCellValue: true})
	size := 0
	for i := range cells {
		cells[i] = cell.Trim(cells[i])
		size += len(cells[i])
	}
	if size > MaxRowBytes {
		return nil, errTooLong
	}
	return withoutEmptyEnd(cells), err
}

func (w *workbook) nextSheet() (err error) {
	if w.rows != nil {
		_ = w.rows.Close() // it was only read
	}
	if len(w.waiting) == 0 {
		return io.EOF
	}
	s := w.waiting[0]
	if len(w.waiting) > 1 || w.record.Sheet != "" {
		w.record.Sheet = s.name
	}
	w.waiting, w.name = w.waiting[1:], s.name
	w.layout.TitleLines += s.titles
	w.rows, err = w.file.Rows(s.name)
	if err != nil {
		return &Error{Err: errNoWorkbook}
	}
	for range s.header.line {
		w.rows.Next()
	}
	w.record.Line = s.header.line
	return w.adopt(s.header)
}

func (w *workbook) Next() (*Record, error) {
	for {
		if !w.rows.Next() {
			if err := w.rows.Error(); err != nil {
				return nil, &Error{Line: w.record.Line + 1, Err: err}
			}
			if err := w.nextSheet(); err != nil {
				return nil, err
			}
			continue
		}
		w.record.Line++
		w.record.LastLine = w.record.Line
		var err error
		w.cells, err = cellsOf(w.rows)
		if err != nil {
			return nil, &Error{Line: w.record.Line, Err: err}
		}
		if w.holdsNoRow(w.cells) {
			continue
		}
		w.fill(w.cellAt)
		for column, c := range w.columns {
			if c.Time {
				w.record.Cells[column] = w.timeIn(w.record.Cells[column])
			}
		}
		return &w.record, nil
	}
}

func (w *workbook) reference(place int) string {
	name, _ := excelize.CoordinatesToCellName(place+1, w.record.Line) // the cell exists
	return name
}

func (w *workbook) cellAt(place int) Cell {
	if place >= len(w.cells) {
		return Cell{}
	}
	c := Cell{Text: unguarded(w.cells[place])}
	if _, err := cell.Float(c.Text); err == nil && w.typed {
		if t, _ := w.file.GetCellType(w.name, w.reference(place)); t == excelize.CellTypeUnset || t == excelize.CellTypeNumber {
			c.Shape = Number
		}
	}
	return c
}

// timeIn makes a fraction of a day a time of day, and counts a date's days from 1900.
func (w *workbook) timeIn(c Cell) Cell {
	days, err := cell.Float(c.Text)
	switch {
	case err != nil || days < 0 || days > latestSerialDay:
	case days < 1:
		const day = 24 * time.Hour
		clock := time.Duration(days * float64(day)).Round(time.Second)
		return Cell{Text: time.Time{}.Add(min(clock, day-time.Millisecond)).Format("15:04:05.999")}
	case w.from1904:
		c.Text = strconv.FormatFloat(days+daysFrom1900To1904, 'f', -1, 64)
	}
	return c
}

// Others gives cells as they are displayed, since only its format tells a date from a number.
func (w *workbook) Others() iter.Seq2[string, Cell] {
	return w.others(func(place int) Cell {
		c := w.cellAt(place)
		if c.Shape == Number {
			c.Text, _ = w.file.GetCellValue(w.name, w.reference(place))
		}
		return c
	})
}

func (w *workbook) Close() {
	if w.rows != nil {
		_ = w.rows.Close()
	}
	_ = w.file.Close() // it removes the library's temporary files
}
