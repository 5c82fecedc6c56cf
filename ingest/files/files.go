// Package files turns the files that users bring into stored facts.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"assay/ingest/files/cell"
	"assay/ingest/files/records"
	"assay/internal/domain/fact"
	"assay/internal/store"
)

// DefaultMaxProblems is how many refused rows a summary names unless Options says otherwise.
const DefaultMaxProblems = 20

const maxReasonLength = 1000

// Input is one file, or a folder for the kinds that read one.
type Input struct {
	Name     string    // for messages; its extension tells the format
	Content  io.Reader // with ReadAt and Size, it can be read twice without a copy
	Folder   fs.FS
	Modified time.Time // dates rows without a time; Options.Now if zero
}

// Options are a user's choices, as typed. All but Now may be left out.
type Options struct {
	Now          time.Time
	At           string          // dates rows without a time
	Format       string          // csv, tsv, jsonl, json, xlsx or parquet
	Encoding     string          // of text that is not UTF-8
	Decimal      string          // point or comma
	Dates        string          // day-first, month-first or year-first
	Amendment    *fact.Amendment // store the rows as corrections
	MaxProblems  int
	NeedTime     bool // refuse a row without a time unless At is given
	SmallBatches bool // spare memory rather than time, as a server must
	Remedy       bool // the input is one typed row: it is no copy of another, and every column in it is meant
}

// settings are Options once checked.
type settings struct {
	at           time.Time // zero unless the user gave one
	format       records.Format
	decimal      cell.DecimalMark
	dates        cell.DateOrder
	amendment    *fact.Amendment
	needTime     bool
	smallBatches bool
	remedy       bool
	pushed       bool              // nothing is dated by its arrival
	encoding     encoding.Encoding // nil for UTF-8
}

func (s settings) retracting() bool { return s.amendment != nil && s.amendment.Retract }

// correcting is true where rows replace the values of stored facts.
func (s settings) correcting() bool {
	return s.amendment != nil && !s.amendment.Retract && !s.amendment.Adds()
}

// importJob is the import of one input.
type importJob struct {
	Store   *store.Store
	Folder  fs.FS
	Now     time.Time
	At      time.Time // for records without a time of their own
	Summary Summary

	settings

	kind     string
	horizon  time.Time // rows before it are refused
	input    *replayReader
	content  io.Reader     // decompressed; nil for a folder
	magic    string        // the first bytes of content that is not text
	unpacked *replayReader // of such content, if it came gzipped
}

// Unreadable blames the input as a whole.
func (j *importJob) Unreadable(err error) error {
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = errNotUTF8
	}
	problem := &Problem{File: j.Summary.File, Cause: err.Error()}
	if located, ok := errors.AsType[*records.Error](err); ok {
		problem.Line = located.Line
	}
	return problem
}

// Import stores the facts of one input. Rows that it refuses are in the summary, and are no error.
// An error is a *Problem if the input or the options are at fault; the rows before that point are stored.
func Import(ctx context.Context, st *store.Store, kindName string, input Input, options Options) (Summary, error) {
	job := &importJob{
		Store: st, Folder: input.Folder, Now: options.Now,
		Summary: Summary{File: input.Name, maxProblems: cmp.Or(options.MaxProblems, DefaultMaxProblems)},
	}
	kind, chosen, err := resolve(kindName, options)
	if err != nil {
		return job.Summary, &Problem{Cause: err.Error()}
	}
	job.settings, job.kind = chosen, kind.Name
	defer job.close()
	job.format = cmp.Or(job.format, records.FormatOf(input.Name))
	job.At = fact.Moment(cmp.Or(job.at, input.Modified, options.Now))
	if input.Folder == nil {
		err = job.open(input.Content)
	} else if !kind.Folders {
		err = errors.New("this is a folder: name the files in it")
	}
	if err != nil {
		return job.Summary, job.Unreadable(err)
	}
	err = kind.load(ctx, job)
	return job.Summary, err
}

// Check tells whether Import would take a kind and options, before anything is opened.
func Check(kindName string, options Options) error {
	_, _, err := resolve(kindName, options)
	return err
}

func resolve(kindName string, options Options) (Kind, settings, error) {
	kind, err := kindNamed(kindName)
	if err != nil {
		return kind, settings{}, err
	}
	s := settings{
		decimal:      cell.DecimalMark(strings.ToLower(options.Decimal)),
		dates:        cell.DateOrder(strings.ToLower(options.Dates)),
		amendment:    options.Amendment,
		needTime:     options.NeedTime && options.At == "",
		smallBatches: options.SmallBatches,
		remedy:       options.Remedy,
		pushed:       options.NeedTime,
	}
	var knownFormat bool
	s.format, knownFormat = records.FormatNamed(options.Format)
	switch {
	case options.Format != "" && !knownFormat:
		err = fmt.Errorf("unknown format %s: use csv, tsv, jsonl, json, xlsx or parquet", cell.Quote(options.Format))
	case s.decimal != "" && s.decimal != cell.Point && s.decimal != cell.Comma:
		err = fmt.Errorf("unknown decimal mark %s: use point or comma", cell.Quote(options.Decimal))
	case s.dates != "" && s.dates != cell.DayFirst && s.dates != cell.MonthFirst && s.dates != cell.YearFirst:
		err = fmt.Errorf("unknown date order %s: use day-first, month-first or year-first", cell.Quote(options.Dates))
	case options.MaxProblems < 0:
		err = errors.New("the number of problems to name cannot be negative")
	case s.amendment != nil:
		err = checkAmendment(kind, *s.amendment)
	}
	if err == nil && options.Encoding != "" {
		s.encoding, err = encodingNamed(options.Encoding)
	}
	if err == nil && options.At != "" {
		s.at, err = defaultTime(options.At, s.dates, options.Now)
	}
	return kind, s, err
}

// encodingNamed gives nil for UTF-8, whose decoder would replace bad bytes instead of leaving them to be refused.
func encodingNamed(name string) (encoding.Encoding, error) {
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %s: use a name such as windows-1252, latin1, macintosh, shift_jis or utf-16le", cell.Quote(name))
	}
	if named == unicode.UTF8 {
		named = nil
	}
	return named, nil
}

func checkAmendment(kind Kind, amendment fact.Amendment) error {
	switch reason := amendment.Reason; {
	case kind.Columns == nil:
		return fmt.Errorf("%s is an upstream's own format and cannot hold corrections: use a kind with columns, such as signals", kind.Name)
	case strings.TrimSpace(reason) == "":
		return errors.New("a correction or retraction needs a reason")
	case !utf8.ValidString(reason) || utf8.RuneCountInString(reason) > maxReasonLength:
		return fmt.Errorf("the reason must be UTF-8 text of at most %d characters", maxReasonLength)
	}
	return nil
}

func defaultTime(text string, dates cell.DateOrder, now time.Time) (time.Time, error) {
	at, err := cell.Time(cell.Trim(text), dates)
	if err == nil {
		err = fact.CheckTime(at, now)
	}
	if err != nil {
		return at, fmt.Errorf("--at: %w", err)
	}
	return at, nil
}
