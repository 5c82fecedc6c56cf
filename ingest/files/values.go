package files

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"assay/ingest/files/cell"
	"assay/ingest/files/records"
	"assay/internal/domain/fact"
)

// labelsKept is how many of a column's values are remembered. A column of codes has fewer.
const labelsKept = 24

// Label reads a short name.
func (r *Row) Label(column string) string { return r.Text(column, fact.MaxLabelLength) }

// Text reads one line of at most limit characters.
func (r *Row) Text(column string, limit int) string {
	text := r.cell(column).Text
	if text == "" {
		return ""
	}
	known := &r.labels[r.columnIndex(column)]
	if i := slices.Index(*known, text); i >= 0 {
		return (*known)[i]
	}
	text = r.line(column, text, limit)
	if text != "" {
		if len(*known) == labelsKept {
			*known = (*known)[:0]
		}
		*known = append(*known, text)
	}
	return text
}

// Prose reads text that may have several lines.
func (r *Row) Prose(column string, limit int) string {
	return r.keep(column, r.cell(column).Text, limit)
}

func (r *Row) line(column, text string, limit int) string {
	if r.exported() && !strings.ContainsFunc(text, func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }) {
		return r.keep(column, text, limit)
	}
	// Labels are parts of keys, so another sort of space must not make another one.
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\u00a0", " "), "\t", " ")
	if strings.ContainsFunc(text, unicode.IsControl) {
		r.Refuse(column, "%s holds a line break or another control character", cell.Quote(text))
		return ""
	}
	return r.keep(column, text, limit)
}

// exported tells a file that `assay export` wrote, by a column that only such files have.
// Its text is taken as it is, since an upstream's may hold a line break or a tab.
func (r *Row) exported() bool {
	ignored := r.reader.Layout().Ignored
	return slices.Contains(ignored, "corrected") || slices.Contains(ignored, exportedTimes[0])
}

// keep checks text and copies it, since a cell shares the memory of its whole line.
func (r *Row) keep(column, text string, limit int) string {
	if !utf8.ValidString(text) {
		r.check(column, errNotUTF8)
		return ""
	}
	if !r.exported() {
		text = norm.NFC.String(text)
	}
	if length := utf8.RuneCountInString(text); length > limit {
		r.Refuse(column, "the text has %d characters, and the limit is %d", length, limit)
		return ""
	}
	r.textBytes += len(text)
	return strings.Clone(text)
}

// List reads labels parted by |, or a JSON array of them.
func (r *Row) List(column string) []string {
	if !r.Has(column) {
		r.cell(column) // refuses it if it is required
		return nil
	}
	c := r.raw(column)
	items, isArray := []string(nil), false
	if strings.HasPrefix(c.Text, "[") {
		items, isArray = c.Strings()
	}
	if !isArray && c.Shape == records.Nested {
		r.Refuse(column, "%s is not a list of strings", cell.Quote(c.Text))
		return nil
	} else if !isArray {
		items = strings.Split(c.Text, "|")
	}
	var labels []string
	for _, item := range items {
		if label := r.line(column, cell.Trim(item), fact.MaxLabelLength); label != "" {
			labels = append(labels, label)
		}
	}
	if len(labels) > fact.MaxTags {
		r.Refuse(column, "the list has %d items, and the limit is %d", len(labels), fact.MaxTags)
	}
	const stringHeaderBytes = 16
	r.textBytes += cap(labels) * stringHeaderBytes
	return labels
}

// Number reads a finite number from 0 up.
func (r *Row) Number(column string) float64 {
	c := r.cell(column)
	if c.Text == "" {
		return 0
	}
	var value float64
	var err error
	switch {
	case c.Shape == records.Number:
		value, err = cell.Float(c.Text)
	case r.job.decimal == "" && cell.Doubtful(c.Text):
		value, err = r.scanned().numbers.Parse(c.Text)
	default:
		value, err = (&cell.Numbers{Declared: r.job.decimal}).Parse(c.Text)
	}
	if r.check(column, err) && value < 0 {
		r.Refuse(column, "%s is negative", cell.Quote(c.Text))
	}
	return math.Abs(value) // -0 is 0
}

// Bool reads true or false.
func (r *Row) Bool(column string) bool {
	text := r.cell(column).Text
	if text == "" {
		return false
	}
	value, err := cell.Bool(text)
	r.check(column, err)
	return value
}

// optionalNumber is false where the cell is empty or says so.
func (r *Row) optionalNumber(column string, limit float64) (float64, bool) {
	text := r.cell(column).Text
	if cell.NoValue(text) {
		return 0, false
	}
	value := r.Number(column)
	if value > limit {
		r.Refuse(column, "%s is more than %.0f", cell.Quote(text), limit)
		return 0, false
	}
	return value, true
}

// optionalWhole is optionalNumber for a whole number.
func (r *Row) optionalWhole(column string, limit uint32) (uint32, bool) {
	value, given := r.optionalNumber(column, float64(limit))
	if value != math.Trunc(value) {
		r.Refuse(column, "%v is not a whole number", value)
	}
	return uint32(value), given
}

// keyword reads one of some choices, in any letter case and with spaces or hyphens for underscores.
func keyword[T ~string](r *Row, column string, choices []T) T {
	text := r.cell(column).Text
	if text == "" {
		return ""
	}
	for _, choice := range choices {
		if string(choice) == text || snakeCase(string(choice)) == snakeCase(text) {
			return choice
		}
	}
	r.Refuse(column, "%s is not %s", cell.Quote(text), oneOf(choices))
	return ""
}

func snakeCase(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsSpace(r) {
			return '_'
		}
		return unicode.ToLower(r)
	}, text)
}
