package records

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/ingest/files/cell"
)

// header is one line read as the names of columns.
type header struct {
	line      int
	lines     int // more than one where a quoted name holds a line break
	separator byte
	names     []string
	places    []int // of each wanted column among the names, or -1
	found     int
	missing   []string // required columns
	repeated  string
}

// openDelimited takes as header the first line that names every required column, with the separator
// under which it names the most. That also passes over a title or a "sep=" line.
func openDelimited(lines *lines, format Format, columns []Column) (Reader, error) {
	d := &delimited{lines: lines}
	separators := []byte{',', ';', '\t', '|'}
	if format == TSV {
		separators = []byte{'\t', ',', ';', '|'}
	}
	var nearest header
	for lines.number <= MaxTitleLines {
		line, err := lines.first()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		h, err := d.readHeader(line, separators, columns)
		switch {
		case err != nil:
			return nil, &Error{Line: lines.number, Err: err}
		case h.complete():
			lines.skip(h.lines - 1)
			return d, d.adopt(h)
		case h.found > nearest.found:
			nearest = h
		}
		if strings.Trim(line, ",;\t| ") != "" && !strings.HasPrefix(strings.ToLower(strings.Trim(line, `"`)), "sep=") {
			d.layout.TitleLines++
		}
	}
	if d.layout.TitleLines == 0 && lines.number <= MaxTitleLines {
		return nil, &Error{Err: errEmpty}
	}
	return nil, nearest.refusal(columns)
}

func (d *delimited) readHeader(line string, separators []byte, columns []Column) (header, error) {
	var best header
	for _, separator := range separators {
		d.layout.Separator = separator
		err := d.cutCells(line, true)
		if errors.Is(err, errManyColumns) {
			return header{}, err
		}
		if h := matchHeader(d.cells, columns); err == nil && h.found > best.found {
			best = h
			best.separator, best.line = separator, d.lines.number-d.lines.given+1
			best.lines = d.lines.given
		}
		d.lines.rewind()
	}
	return best, nil
}

func matchHeader(cells []string, columns []Column) header {
	h := header{names: slices.Clone(withoutEmptyEnd(cells)), places: slices.Repeat([]int{-1}, len(columns))}
	for _, way := range []int{byName, bySynonym, byFallback} {
		taken := slices.Clone(h.places)
		for place, name := range h.names {
			column, weight := match(columns, name)
			switch {
			case column < 0 || weight != way || taken[column] >= 0:
			case h.places[column] >= 0:
				h.repeated = fmt.Sprintf("%s and %s both stand for the column %s", cell.Quote(h.names[h.places[column]]), cell.Quote(name), columns[column].Name)
			default:
				h.places[column] = place
				h.found++
			}
		}
	}
	for column, c := range columns {
		other := slices.IndexFunc(columns, func(o Column) bool { return o.Name == c.Or })
		if c.Required && h.places[column] < 0 && (other < 0 || h.places[other] < 0) {
			h.missing = append(h.missing, c.Name)
		}
	}
	return h
}

func (h header) complete() bool { return h.found > 0 && len(h.missing) == 0 }

func (h header) ignored() (names []string) {
	for place, name := range h.names {
		if name != "" && !slices.Contains(h.places, place) {
			names = append(names, name)
		}
	}
	return names
}

func (h header) refusal(columns []Column) error {
	if h.found > 0 {
		cause := "the header has no column named " + strings.Join(h.missing, " or ")
		if ignored := h.ignored(); len(ignored) > 0 {
			cause += "; these are unknown, and may need another name: " + cell.QuoteSome(ignored)
		}
		return &Error{Line: h.line, Err: errors.New(cause)}
	}
	required := matchHeader(nil, columns).missing
	return &Error{Err: fmt.Errorf("no header: one of the first %d lines must name the columns %s", MaxTitleLines, strings.Join(required, ", "))}
}
