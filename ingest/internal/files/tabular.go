package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"time"

	"assay/ingest/internal/files/cell"
	"assay/ingest/internal/files/records"
	"assay/internal/store"
)

// A batch ends at whichever of these it reaches first, so wide rows take no more memory than narrow ones.
const (
	batchRowBytes  = 64 << 20
	smallRowBytes  = 24 << 20 // which doubles the work of ClickHouse
	batchTextBytes = 16 << 20
	batchDelay     = 2 * time.Second // for a slow pipe
)

const maxIgnoredNamed = 10

// Column is one column of a tabular kind.
type Column struct {
	Name     string
	Synonyms []string
	Required bool
	Key      bool // part of the fact's key, which is all that a retraction reads
}

var (
	entityColumn     = Column{Name: "entity", Synonyms: []string{"entity_id"}, Required: true, Key: true}
	atColumn         = Column{Name: "at", Synonyms: []string{"time", "date", "timestamp", "datetime"}, Key: true}
	requiredAtColumn = Column{Name: "at", Synonyms: atColumn.Synonyms, Required: true, Key: true}
)

// tabular makes a kind whose rows become the facts of one table.
func tabular[T any](name, about string, table store.Table[T], columns []Column, parse func(*Row) T) Kind {
	return Kind{Name: name, About: about, Columns: columns, load: func(ctx context.Context, job *Job) error {
		saver := &saver[T]{table: table, job: job, outcome: Summary{File: job.Summary.File, maxProblems: job.Summary.maxProblems}}
		rowBytes := batchRowBytes
		if job.smallBatches {
			rowBytes = smallRowBytes
		}
		options := store.WriterOptions{MaxRows: rowBytes / int(reflect.TypeFor[placed[T]]().Size()), MaxDelay: batchDelay}
		writer := store.NewWriter(ctx, options, saver.save)
		row, err := openRows(job, columns)
		if err != nil {
			return err
		}
		err = readRows(ctx, row, parse, writer)
		if failed := writer.Close(); failed != nil {
			err = failed
		}
		job.Summary.add(saver.outcome)
		row.addNotes()
		return err
	}}
}

// placed is a fact with where it came from.
type placed[T any] struct {
	fact T
	line int
	atMs int64
}

type batcher[T any] interface {
	Add(placed[T]) error
	Flush() error
}

func openRows(job *Job, columns []Column) (*Row, error) {
	row := &Row{job: job}
	for _, c := range columns {
		if c.Key || !row.Retracting() {
			required := c.Required && (c.Name != atColumn.Name || job.at.IsZero())
			row.columns = append(row.columns, records.Column{Name: c.Name, Synonyms: c.Synonyms, Required: required})
		}
	}
	var err error
	if row.reader, err = records.Open(job.Content, job.format, row.columns); err != nil {
		return nil, job.Unreadable(err)
	}
	row.labels = make([][]string, len(row.columns))
	row.numbers = cell.Numbers{Declared: job.decimal, Separator: row.reader.Layout().Separator}
	return row, nil
}

func readRows[T any](ctx context.Context, row *Row, parse func(*Row) T, batch batcher[T]) error {
	summary := &row.job.Summary
	for ctx.Err() == nil {
		if err := row.advance(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return row.job.Unreadable(err)
		}
		summary.Read++
		var parsed T
		if row.cause == "" {
			parsed = parse(row)
		}
		if row.cause != "" {
			summary.refuse(row.record.Line, row.faultyColumn, row.cause+row.extent())
			continue
		}
		row.accept()
		err := batch.Add(placed[T]{fact: parsed, line: row.record.Line, atMs: row.at.UnixMilli()})
		if err == nil && row.textBytes > batchTextBytes {
			row.textBytes, err = 0, batch.Flush()
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// saver stores batches, one at a time.
type saver[T any] struct {
	table   store.Table[T]
	job     *Job
	outcome Summary
}

func (s *saver[T]) save(ctx context.Context, batch []placed[T]) error {
	unmatched, err := s.write(ctx, batch)
	if err != nil {
		return fmt.Errorf("storing %s from line %d on: %w", s.outcome.File, batch[0].line, err)
	}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range batch {
		if len(unmatched) > 0 && unmatched[0] == i {
			at := time.UnixMilli(batch[i].atMs).UTC()
			unmatched = unmatched[1:]
			s.outcome.refuse(batch[i].line, "", "no fact is stored under this row's key at "+at.Format(time.RFC3339Nano)+": give the original's time and key columns")
		} else {
			first, last = min(first, batch[i].atMs), max(last, batch[i].atMs)
		}
	}
	if first <= last {
		s.outcome.Cover(time.UnixMilli(first).UTC())
		s.outcome.Cover(time.UnixMilli(last).UTC())
	}
	return nil
}

func (s *saver[T]) write(ctx context.Context, batch []placed[T]) (unmatched []int, err error) {
	if s.job.amendment != nil {
		facts := make([]T, len(batch))
		for i := range batch {
			facts[i] = batch[i].fact
		}
		return s.table.Correct(ctx, s.job.Store, facts, *s.job.amendment)
	}
	differing, err := s.table.InsertComparing(ctx, s.job.Store, store.Rows[T]{Count: len(batch), At: func(i int) *T { return &batch[i].fact }})
	s.outcome.Differing += differing
	return nil, err
}

// addNotes tells of whatever was passed over or assumed, so that nothing is lost in silence.
func (r *Row) addNotes() {
	summary, layout := &r.job.Summary, r.reader.Layout()
	if layout.TitleLines > 0 {
		summary.Note("lines skipped above the header: %d", layout.TitleLines)
	}
	if ignored := layout.Ignored; len(ignored) > 0 && !r.Retracting() {
		var names []string
		for _, name := range ignored[:min(len(ignored), maxIgnoredNamed)] {
			names = append(names, cell.Quote(name))
		}
		if more := len(ignored) - len(names); more > 0 {
			names = append(names, fmt.Sprintf("and %d more", more))
		}
		summary.Note("columns ignored: %s", strings.Join(names, ", "))
	}
	if example, ok := r.numbers.Unconfirmed(); ok {
		summary.Note("the point in %s was read as a decimal point; if it groups thousands, import again with --decimal comma --correct REASON", example)
	}
	if r.undated.count > 0 && r.job.at.IsZero() {
		summary.Note("rows without a time: %d; they were dated by the file, so to repeat or correct them pass --at %s",
			r.undated.count, r.job.At.Format(time.RFC3339Nano))
	}
	if r.misplaced.count > 0 && r.job.amendment == nil {
		summary.Note("rows for the wrong kind of entity: %d, the first on line %d; they are stored, but only applications and models are scored, and only services are checked",
			r.misplaced.count, r.misplaced.firstLine)
	}
}
