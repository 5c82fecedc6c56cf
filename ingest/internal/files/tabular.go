package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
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

// tableKind reads rows that become the facts of one table.
type tableKind[T any] struct {
	table   store.Table[T]
	columns []Column
	parse   func(*Row) T
}

func tabular[T any](name, about string, table store.Table[T], columns []Column, parse func(*Row) T) Kind {
	t := &tableKind[T]{table: table, columns: columns, parse: parse}
	return Kind{Name: name, About: about, Columns: columns, load: t.load}
}

func (t *tableKind[T]) load(ctx context.Context, job *Job) error {
	row, err := openRows(ctx, job, t.columns)
	if err != nil {
		return err
	}
	defer row.reader.Close()
	// A file is surveyed before any of it is stored. A stream cannot wait for that.
	if job.source.direct != nil {
		row.surveyed()
	}
	if row.fatal != nil {
		return row.fatal
	}
	if job.amendment == nil && !job.pushed {
		row.dateFile = func() error { return t.dateRows(ctx, job, row.survey) }
	}
	err = t.store(ctx, row)
	if err == nil && row.dateFile != nil && row.undated.count > 0 && row.undated.count == job.Summary.Read-job.Summary.Refused {
		err = row.dateFile() // --at dated the rows, and will date their copies
	}
	row.addNotes()
	return err
}

func (t *tableKind[T]) store(ctx context.Context, row *Row) (err error) {
	job := row.job
	saver := &saver[T]{table: t.table, job: job, outcome: Summary{File: job.Summary.File, maxProblems: job.Summary.maxProblems}}
	rowBytes := batchRowBytes
	if job.smallBatches {
		rowBytes = smallRowBytes
	}
	maxRows := rowBytes / int(reflect.TypeFor[placed[T]]().Size())
	if job.amendment != nil {
		maxRows = correctedRows
	}
	writer := store.NewWriter(ctx, store.WriterOptions{MaxRows: maxRows, MaxDelay: batchDelay}, saver.save)
	if job.correcting() {
		err = t.correct(ctx, row, writer)
	} else {
		err = readRows(ctx, row, t.parse, writer)
	}
	saver.abandoned.Store(row.fatal != nil)
	if failed := writer.Close(); failed != nil {
		err = failed
	}
	if row.fatal != nil {
		job.Summary.Read, job.Summary.Refused, job.Summary.Problems = saver.outcome.Read, 0, nil
	}
	job.Summary.add(saver.outcome)
	return err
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

func openRows(ctx context.Context, job *Job, columns []Column) (*Row, error) {
	row := &Row{job: job, keyOnly: job.retracting()}
	for _, c := range slices.Concat(columns, []Column{clockColumn}) {
		if c.Key || !row.keyOnly {
			row.columns = append(row.columns, c)
		}
	}
	var err error
	if row.reader, err = job.records(job.content, job.wanted(row.columns)); err != nil {
		return nil, job.Unreadable(err)
	}
	row.labels = make([][]string, len(row.columns))
	row.surveyFile = func() (*survey, error) { return surveyFile(ctx, job, row.columns) }
	return row, nil
}

func readRows[T any](ctx context.Context, row *Row, parse func(*Row) T, batch batcher[T]) error {
	for ctx.Err() == nil {
		record, err := row.reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return row.job.Unreadable(err)
		}
		if err := finishRow(row, parseRecord(row, record, parse), batch); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func parseRecord[T any](row *Row, record *records.Record, parse func(*Row) T) (parsed T) {
	row.begin(record)
	if row.job.remedy && !row.job.retracting() {
		if unknown := row.reader.Layout().Ignored; len(unknown) > 0 {
			row.Refuse("", "%s has no column %s", row.job.kind, cell.QuoteSome(unknown))
		}
	}
	if row.cause != "" {
		return parsed
	}
	return parse(row)
}

// finishRow counts the current row, and adds it to the batch if it is good.
func finishRow[T any](row *Row, parsed T, batch batcher[T]) error {
	if row.fatal != nil {
		return row.fatal
	}
	summary := &row.job.Summary
	summary.Read++
	if row.cause != "" {
		summary.refuse(row.record.Line, row.faultyColumn, row.cause+row.extent())
		return nil
	}
	row.accept()
	err := batch.Add(placed[T]{fact: parsed, line: row.record.Line, atMs: row.at.UnixMilli()})
	if err == nil && row.textBytes > batchTextBytes {
		row.textBytes, err = 0, batch.Flush()
	}
	return err
}

// saver stores batches, one at a time.
type saver[T any] struct {
	table     store.Table[T]
	job       *Job
	outcome   Summary
	abandoned atomic.Bool // the file was refused
}

func (s *saver[T]) save(ctx context.Context, batch []placed[T]) error {
	if s.abandoned.Load() {
		return nil
	}
	s.outcome.Read += len(batch)
	unmatched, err := s.write(ctx, batch)
	if err != nil {
		return fmt.Errorf("storing %s from line %d on: %w", s.outcome.File, batch[0].line, err)
	}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range batch {
		if len(unmatched) > 0 && unmatched[0] == i {
			at := time.UnixMilli(batch[i].atMs).UTC()
			unmatched = unmatched[1:]
			s.outcome.refuse(batch[i].line, "", noOriginal(at))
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
	amendment := s.job.amendment
	if amendment == nil || amendment.Adds() {
		differing, err := s.table.InsertComparing(ctx, s.job.Store, store.Rows[T]{Count: len(batch), At: func(i int) *T { return &batch[i].fact }})
		s.outcome.Differing += differing
		if amendment == nil || differing > 0 || err != nil {
			return nil, err
		}
	}
	facts := make([]T, len(batch))
	for i := range batch {
		facts[i] = batch[i].fact
	}
	return s.table.Correct(ctx, s.job.Store, facts, *amendment)
}

// addNotes tells of whatever was passed over or assumed, so that nothing is lost in silence.
func (r *Row) addNotes() {
	summary, layout := &r.job.Summary, r.reader.Layout()
	if layout.TitleLines > 0 {
		summary.Note("lines skipped above the header: %d", layout.TitleLines)
	}
	if ignored := layout.Ignored; len(ignored) > 0 && !r.job.retracting() {
		summary.Note("columns ignored: %s", cell.QuoteSome(ignored))
	}
	if len(layout.SkippedSheets) > 0 {
		summary.Note("sheets skipped, as they are hidden or have other columns: %s", cell.QuoteSome(layout.SkippedSheets))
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
