package records

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// codeFence comes along with text that is copied from a chat or a README.
const codeFence = "```"

// table is what the formats with a header share.
type table struct {
	layout Layout
	header []string // without unnamed columns at its end
	places []int    // of each wanted column in the header, or -1
	record Record
}

func (t *table) Layout() Layout { return t.layout }

func (t *table) adopt(h header) error {
	if h.repeated != "" {
		return &Error{Line: h.line, Err: fmt.Errorf("%s: remove or rename one", h.repeated)}
	}
	t.header, t.places, t.layout.Separator = h.names, h.places, h.separator
	t.layout.Ignored = h.ignored()
	t.record.Cells = make([]Cell, len(h.places))
	return nil
}

// fill gives the record the wanted ones of a row's cells.
func (t *table) fill(cellAt func(place int) Cell) {
	for column, place := range t.places {
		if place < 0 {
			t.record.Cells[column] = Cell{Absent: true}
		} else {
			t.record.Cells[column] = cellAt(place)
		}
	}
}

func (t *table) others(cellAt func(place int) Cell) iter.Seq2[string, Cell] {
	return func(yield func(string, Cell) bool) {
		for place, name := range t.header {
			if !slices.Contains(t.places, place) && !yield(name, cellAt(place)) {
				return
			}
		}
	}
}

// holdsNoRow is true for a blank row, the end of a code fence, and the header again where files were joined.
func (t *table) holdsNoRow(filled []string) bool {
	return len(filled) == 0 || len(filled) == 1 && filled[0] == codeFence || slices.EqualFunc(filled, t.header, strings.EqualFold)
}

var guardedFormula = regexp.MustCompile(`^'+([\t\r\n]|\s*[-=+@＝＋－＠])`)

// unguarded takes off the apostrophe that an export puts before text which a spreadsheet would run.
func unguarded(text string) string {
	if strings.HasPrefix(text, "'") && guardedFormula.MatchString(text) {
		return strings.TrimSpace(text[1:])
	}
	return text
}
