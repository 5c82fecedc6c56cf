package records

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"assay/ingest/files/cell"
)

var (
	errOpenQuote   = errors.New(`a quote opens a cell and none closes it: put the whole cell in quotes, and write a quote inside it as ""`)
	errManyColumns = fmt.Errorf("the row has more than %d cells", MaxColumns)
)

// delimited reads CSV and TSV. Unlike encoding/csv it bounds a row's size, and after a stray quote
// it goes on with the next line instead of taking the rows that follow as one cell.
type delimited struct {
	table

	lines *lines
	cells []string
}

func (d *delimited) cellAt(place int) Cell { return Cell{Text: unguarded(d.cells[place])} }

func (d *delimited) Others() iter.Seq2[string, Cell] { return d.others(d.cellAt) }

func (d *delimited) Close() {}

func (d *delimited) Next() (*Record, error) {
	for {
		line, err := d.lines.first()
		if err != nil {
			return nil, err
		}
		d.record.Line = d.lines.number
		err = d.cut(line)
		d.record.LastLine, d.record.Broken = d.lines.number, ""
		filled := withoutEmptyEnd(d.cells)
		switch {
		case err != nil:
			d.record.Broken = err.Error()
		case d.holdsNoRow(filled):
			continue
		case len(filled) > len(d.header):
			d.record.Broken = d.wrongWidth(len(filled), fmt.Sprintf("put quotes around a cell that holds %q", d.layout.Separator))
		case len(d.cells) < len(d.header):
			d.record.Broken = d.wrongWidth(len(d.cells), "an empty cell needs its separator too")
		default:
			d.fill(d.cellAt)
		}
		return &d.record, nil
	}
}

func (d *delimited) wrongWidth(cells int, advice string) string {
	return fmt.Sprintf("the header has %d cells and this row %d: %s", len(d.header), cells, advice)
}

// cut fills d.cells from the row that starts with line.
func (d *delimited) cut(line string) error {
	err := d.cutCells(line, true)
	if err == nil {
		return nil
	}
	d.lines.rewind()
	if d.layout.Separator == '\t' { // most programs write TSV with no quoting at all
		return d.cutCells(line, false)
	}
	return err
}

func (d *delimited) cutCells(rest string, quoting bool) error {
	d.cells = d.cells[:0]
	room := MaxRowBytes - len(rest)
	for len(d.cells) < MaxColumns {
		var text string
		end := strings.IndexByte(rest, d.layout.Separator)
		if end < 0 {
			end = len(rest)
		}
		text = cell.Trim(rest[:end])
		if quoting && strings.HasPrefix(text, `"`) {
			var closed bool
			text, rest, closed = d.quoted(rest[strings.IndexByte(rest, '"')+1:], &room)
			if !closed {
				return errOpenQuote
			}
			end = 0
			if rest != "" && rest[0] != d.layout.Separator {
				return errOpenQuote
			}
		}
		d.cells = append(d.cells, text)
		if end == len(rest) {
			return nil
		}
		rest = rest[end+1:]
	}
	return errManyColumns
}

// quoted reads on from an opening quote, over further lines as long as the row has room.
func (d *delimited) quoted(from string, room *int) (text, rest string, closed bool) {
	var pieces strings.Builder
	for {
		piece, after, found := strings.Cut(from, `"`)
		if found && !strings.HasPrefix(after, `"`) {
			if pieces.Len() > 0 {
				piece = pieces.String() + piece
			}
			return cell.Trim(piece), strings.TrimLeft(after, " "), true
		}
		pieces.WriteString(piece)
		if found {
			pieces.WriteByte('"')
			from = after[1:]
			continue
		}
		pieces.WriteByte('\n')
		var err error
		from, err = d.lines.next() // an error comes again once the lines before it have been read as rows
		*room -= len(from) + 1
		if err != nil || *room < 0 {
			return "", "", false
		}
	}
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
