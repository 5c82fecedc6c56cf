package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"assay/ingest/files/cell"
)

// maxKeyBytes bounds the keys that are remembered, and so listed as ignored.
const maxKeyBytes = 200

// objects reads JSON objects as rows.
type objects struct {
	next    func() (text string, line int, err error)
	columns []Column
	keys    map[string]key
	setBy   []key  // in this row, for each column
	twice   []bool // likewise, whether another key has the same weight
	text    string
	layout  Layout
	record  Record
}

type key struct {
	column int // -1 if it names none
	weight int // as match gives it; 0 is no key
}

func openJSON(text io.Reader, head []byte, columns []Column) (Reader, error) {
	o := &objects{columns: columns, keys: map[string]key{}, setBy: make([]key, len(columns)), record: Record{Cells: make([]Cell, len(columns))}}
	o.twice = make([]bool, len(columns))
	o.layout.Separator = ','
	if end := lineEnd(head); bytes.HasPrefix(head, []byte("[")) || end >= 0 && string(bytes.TrimSpace(head[:end])) == "{" {
		o.next = newValues(text, head[0] == '[').next
	} else {
		o.next = (&jsonLines{lines: newLines(text)}).next
	}
	return o, nil
}

func (o *objects) Layout() Layout { return o.layout }

func (o *objects) Close() {}

func (o *objects) Others() iter.Seq2[string, Cell] {
	return func(yield func(string, Cell) bool) {
		gjson.Parse(o.text).ForEach(func(name, value gjson.Result) bool {
			return o.key(name.Str).column >= 0 || yield(name.Str, cellOf(value))
		})
	}
}

func (o *objects) Next() (*Record, error) {
	text, line, err := o.next()
	if err != nil {
		return nil, err
	}
	o.record.Line, o.record.LastLine, o.record.Broken = line, line, ""
	o.text = text
	for i := range o.record.Cells {
		o.record.Cells[i] = Cell{Absent: true}
	}
	clear(o.twice)
	clear(o.setBy)
	switch {
	case !json.Valid([]byte(text)):
		o.record.Broken = "not valid JSON: " + json.Unmarshal([]byte(text), new(json.RawMessage)).Error()
	case text[0] != '{':
		o.record.Broken = cell.Quote(text) + " is not a JSON object"
	default:
		gjson.Parse(text).ForEach(o.set)
		if column := slices.Index(o.twice, true); column >= 0 {
			o.record.Broken = "two keys stand for the column " + o.columns[column].Name + ": remove or rename one"
		}
	}
	return &o.record, nil
}

func (o *objects) set(name, value gjson.Result) bool {
	k := o.key(name.Str)
	if k.column < 0 || k.weight < o.setBy[k.column].weight {
		return true
	}
	o.twice[k.column] = k == o.setBy[k.column]
	o.setBy[k.column] = k
	o.record.Cells[k.column] = cellOf(value)
	return true
}

// CellOf is a JSON value as a cell.
func CellOf(value json.RawMessage) Cell { return cellOf(gjson.ParseBytes(value)) }

func cellOf(value gjson.Result) Cell {
	c := Cell{Text: value.Raw}
	switch value.Type {
	case gjson.String, gjson.Null:
		c.Text = cell.Trim(value.Str)
	case gjson.Number:
		c.Shape = Number
	case gjson.JSON:
		c.Shape = Nested
	case gjson.True, gjson.False:
	}
	return c
}

func (o *objects) key(name string) key {
	if k, known := o.keys[name]; known {
		return k
	}
	column, weight := match(o.columns, name)
	k := key{column: column, weight: weight}
	if len(o.keys) < MaxColumns && len(name) <= maxKeyBytes {
		name = strings.Clone(name)
		o.keys[name] = k
		if column < 0 {
			o.layout.Ignored = append(o.layout.Ignored, name)
		}
	}
	return k
}

// Strings gives the items of a Nested cell that is an array of strings.
func (c Cell) Strings() ([]string, bool) {
	var items []string
	err := json.Unmarshal([]byte(c.Text), &items)
	return items, err == nil
}

// jsonLines gives a value a line, so that a broken one costs no other.
type jsonLines struct {
	lines   *lines
	started bool
}

func (j *jsonLines) next() (string, int, error) {
	for {
		text, err := j.lines.first()
		if errors.Is(err, io.EOF) && !j.started {
			err = &Error{Err: errEmpty}
		}
		text = cell.Trim(strings.TrimSuffix(cell.Trim(text), ","))
		if text != "" && !strings.HasPrefix(text, codeFence) || err != nil {
			j.started = true
			return text, j.lines.number, err
		}
	}
}

// values gives the items of an array, or indented values that follow one another.
type values struct {
	decoder  *json.Decoder
	source   *lineCounter
	arrays   bool
	inside   bool
	raw      json.RawMessage
	buffered bytes.Buffer
}

func newValues(text io.Reader, arrays bool) *values {
	source := &lineCounter{from: text}
	return &values{decoder: json.NewDecoder(source), source: source, arrays: arrays}
}

func (v *values) next() (string, int, error) {
	v.source.limit = v.decoder.InputOffset() + MaxRowBytes
	for v.arrays && (!v.inside || !v.decoder.More()) { // pages of an export are several arrays in a row
		token, err := v.decoder.Token()
		if err == nil && !slices.Contains([]json.Token{json.Delim('['), json.Delim(']')}, token) {
			err = errors.New("text follows the end of the JSON array")
		}
		if err != nil {
			return "", 0, v.failure(err)
		}
		v.inside = !v.inside
	}
	if err := v.decoder.Decode(&v.raw); err != nil {
		return "", 0, v.failure(err)
	}
	return string(v.raw), v.lineOf(v.unread()) - bytes.Count(v.raw, []byte("\n")), nil
}

func (v *values) unread() []byte {
	v.buffered.Reset()
	_, _ = v.buffered.ReadFrom(v.decoder.Buffered()) // both are in memory
	return v.buffered.Bytes()
}

// lineOf is the line on which the unread bytes start.
func (v *values) lineOf(unread []byte) int {
	return 1 + v.source.lineBreaks - bytes.Count(unread, []byte("\n"))
}

func (v *values) failure(err error) error {
	var syntax *json.SyntaxError
	switch {
	case errors.Is(err, io.EOF) && !v.inside:
		return io.EOF
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the file ends in the middle of its JSON")
	case errors.As(err, &syntax):
		err = fmt.Errorf("not valid JSON: %w", err)
	}
	return &Error{Line: v.lineOf(bytes.TrimLeft(v.unread(), " \t\r\n")), Err: err}
}

// lineCounter counts lines for a decoder, and keeps it from buffering more than one row.
type lineCounter struct {
	from        io.Reader
	read, limit int64
	lineBreaks  int
}

func (m *lineCounter) Read(p []byte) (int, error) {
	const readAhead = 1024 // small, since the lines in it are counted again for every row
	if m.read > m.limit {
		return 0, errTooLong
	}
	n, err := m.from.Read(p[:min(len(p), readAhead)])
	m.read += int64(n)
	m.lineBreaks += bytes.Count(p[:n], []byte("\n"))
	return n, err
}
