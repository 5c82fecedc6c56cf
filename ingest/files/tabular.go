package files

import (
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"sync"
	"time"

	"assay/ingest/files/cell"
	"assay/ingest/files/records"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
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
	table   facts.Table[T]
	columns []Column
	parse   func(*Row) T
}

func tabular[T any](name, about string, table facts.Table[T], columns []Column, parse func(*Row) T) Kind {
	t := &tableKind[T]{table: table, columns: columns, parse: parse}
	return Kind{Name: name, About: about, Columns: columns, load: t.load}
}

func (t *tableKind[T]) load(ctx context.Context, job *importJob) (err error) {
	if job.horizon, err = t.table.Horizon(ctx, job.Store.DB); err != nil {
		return err
	}
	row, err := openRows(ctx, job, t.columns)
	if err != nil {
		return err
	}
	defer row.reader.Close()
	if job.amendment == nil && !job.pushed {
		row.dateFile = func() error { return t.dateRows(ctx, job, row.scan) }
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
	maxRows := rowBytes / int(reflect.TypeFor[locatedFact[T]]().Size())
	if job.amendment != nil {
		maxRows = correctedRows
	}
	// A file is scanned while it is read, and nothing is stored until the scan ends. A stream cannot wait for that.
	if job.input.direct != nil {
		saver.scanFile = sync.OnceValues(row.scanFile)
		row.scanFile = saver.scanFile
		go func() { _, _ = saver.scanFile() }() // it gives the same again
	}
	writer := clickhouse.NewWriter(ctx, clickhouse.WriterOptions{MaxRows: maxRows, MaxDelay: batchDelay}, saver.save)
	if job.correcting() {
		err = t.correct(ctx, row, writer)
	} else {
		err = readRows(ctx, row, t.parse, writer)
	}
	if saver.scanFile != nil {
		row.scanned()
	}
	saver.abandoned.Store(row.fatal != nil)
	if failed := writer.Close(); failed != nil {
		err = failed
	}
	if row.fatal != nil {
		err = row.fatal
		job.Summary.Read, job.Summary.Refused, job.Summary.Problems = saver.outcome.Read, 0, nil
	}
	job.Summary.add(saver.outcome)
	return err
}

// locatedFact is a fact with where it came from.
type locatedFact[T any] struct {
	fact T
	line int
	atMs int64
}

type batcher[T any] interface {
	Add(locatedFact[T]) error
	Flush() error
}

func openRows(ctx context.Context, job *importJob, columns []Column) (*Row, error) {
	row := &Row{job: job, keyOnly: job.retracting()}
	for _, c := range slices.Concat(columns, []Column{clockColumn}) {
		if c.Key || !row.keyOnly {
			row.columns = append(row.columns, c)
		}
	}
	var err error
	row.reader, err = job.records(job.content, job.wanted(row.columns))
	if err != nil {
		return nil, job.Unreadable(err)
	}
	row.labels = make([][]string, len(row.columns))
	row.scanFile = func() (*fileScan, error) { return scanFile(ctx, job, row.columns) }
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
	parsed = parse(row)
	if row.at.Before(row.job.horizon) {
		row.Refuse(atColumn.Name, "%v", facts.TooOld(row.job.horizon))
	}
	return parsed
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
	err := batch.Add(locatedFact[T]{fact: parsed, line: row.record.Line, atMs: row.at.UnixMilli()})
	if err == nil && row.textBytes > batchTextBytes {
		row.textBytes, err = 0, batch.Flush()
	}
	return err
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
