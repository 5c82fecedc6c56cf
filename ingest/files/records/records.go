// Package records streams the rows of a CSV, TSV, JSON, .xlsx or Parquet file as text, by column.
package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on what a file may hold. Memory depends on these, and not on the file's length.
const (
	MaxRowBytes   = 1 << 20
	MaxColumns    = 1000
	MaxTitleLines = 100 // above the header
)

// Past the first FreeBytes, packed input may grow by MaxExpansion. Tables of facts grow 5 to 50 times.
const (
	FreeBytes    = 2 << 20
	MaxExpansion = 500
)

const bufferBytes = 64 << 10

// Format is a file's syntax. The zero value leaves it to the content.
type Format string

// The formats. A CSV file may use any of the separators, and either JSON format any of the JSON layouts.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSONLines Format = "jsonl"
	JSON      Format = "json"
)

// FormatNamed finds a format by its name, which is also its extension.
func FormatNamed(name string) (Format, bool) {
	switch format := Format(strings.ToLower(name)); format {
	case CSV, TSV, JSONLines, JSON:
		return format, true
	case "ndjson":
		return JSONLines, true
	case "xlsx", "parquet": // their content always tells
		return "", true
	}
	return "", false
}

// FormatOf is the format that a file's extension stands for, if any.
func FormatOf(file string) Format {
	format, _ := FormatNamed(strings.TrimPrefix(path.Ext(strings.TrimSuffix(strings.ToLower(file), ".gz")), "."))
	return format
}

// Column is a column that the caller wants.
type Column struct {
	Name      string
	Synonyms  []string // used only where nothing has the column's own name
	Fallbacks []string // used only where nothing has a synonym either
	Required  bool
	Or        string // another column that will do for a required one
	Time      bool   // a workbook's number in it counts days
}

// Shape is what a JSON file says about a value's type.
type Shape uint8

// The shapes. Every cell of a delimited file is Text.
const (
	Text   Shape = iota
	Number       // in JSON's notation
	Nested       // a JSON array or object, as it was written
)

// Cell is one trimmed value. Its text is empty where the row has none.
type Cell struct {
	Text   string
	Shape  Shape
	Absent bool // the row has no such column, not even an empty one
}

// Record is one row. It is overwritten by the next.
type Record struct {
	Line     int
	LastLine int    // past Line where a quoted cell holds line breaks
	Cells    []Cell // in the order of the wanted columns
	Sheet    string // where several of a workbook's are read
	Broken   string // why the row could not be cut into cells
}

// Layout is what a reader has learnt about its file.
type Layout struct {
	Separator     byte // a comma where programs write the format, and 0 in a workbook
	TitleLines    int  // skipped above the header
	Ignored       []string
	SkippedSheets []string
}

// Reader gives a file's rows in order, then io.EOF. Any other error is an *Error.
type Reader interface {
	Next() (*Record, error)
	Others() iter.Seq2[string, Cell] // the last row's cells in the columns that are not wanted
	Layout() Layout
	Close()
}

// Error is a fault past which a file cannot be read.
type Error struct {
	Line int // 0 for the file as a whole
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

var (
	errEmpty    = errors.New("the file is empty")
	errTooLong  = fmt.Errorf("the row is longer than %d MiB", MaxRowBytes>>20)
	errNotJSON  = errors.New("the file does not start with [ or {, as JSON rows do: remove what comes before, or pass --format")
	errWideText = errors.New("the text is not UTF-8: save the file as UTF-8, or name its encoding, as in --encoding utf-16le")
)

// Open starts reading text in UTF-8, or in UTF-16 with a byte order mark.
func Open(content io.Reader, format Format, columns []Column) (Reader, error) {
	text := bufio.NewReaderSize(&stickyReader{from: transform.NewReader(content, textunicode.BOMOverride(transform.Nop))}, bufferBytes)
	head := peekHead(text)
	if bytes.IndexByte(head[:min(len(head), 2)], 0) >= 0 {
		return nil, &Error{Err: errWideText}
	}
	if format == JSON && len(head) > 0 && head[0] != '[' && head[0] != '{' {
		return nil, &Error{Err: errNotJSON}
	}
	if format == JSON || format == JSONLines || format == "" && startsJSON(head) {
		return openJSON(text, head, columns)
	}
	return openDelimited(newLines(text), format, columns)
}

// peekHead gives the first bytes after any blank ones, and waits for no more of a pipe than tell the format.
// An error comes again when they have been read.
func peekHead(text *bufio.Reader) []byte {
	const enough = 4
	for {
		_, err := text.Peek(text.Buffered() + 1)
		head, _ := text.Peek(text.Buffered())
		head = bytes.TrimSpace(head)
		if len(head) >= enough || err != nil {
			return head
		}
	}
}

// startsJSON tells JSON from a title in brackets.
func startsJSON(head []byte) bool {
	rest := bytes.TrimSpace(bytes.TrimPrefix(head, []byte("[")))
	return bytes.HasPrefix(rest, []byte("{")) || bytes.Equal(rest, []byte("]"))
}

// stickyReader repeats its first error, so that neither a peek nor a scanner can hide it.
type stickyReader struct {
	from io.Reader
	err  error
}

func (s *stickyReader) Read(p []byte) (int, error) {
	n := 0
	if s.err == nil {
		n, s.err = s.from.Read(p)
	}
	return n, s.err
}

// The ways in which a heading can name a column. The highest counts.
const (
	byFallback = iota + 1
	bySynonym
	byName
)

// match says which column a heading names, or -1, and in which way.
func match(columns []Column, heading string) (column, weight int) {
	heading = fold(heading)
	same := func(name string) bool { return fold(name) == heading }
	for i, c := range columns {
		switch {
		case same(c.Name):
			return i, byName
		case slices.ContainsFunc(c.Synonyms, same):
			return i, bySynonym
		case slices.ContainsFunc(c.Fallbacks, same):
			return i, byFallback
		}
	}
	return -1, 0
}

// fold makes "Latency (ms)", "latencyMs" and "latency_ms" one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
