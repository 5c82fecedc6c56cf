package files

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

// digest stands for some records, in any order.
type digest [4]uint64

func (d *digest) add(record string) {
	sum := sha256.Sum256([]byte(record))
	for i := range d {
		d[i] += binary.BigEndian.Uint64(sum[8*i:])
	}
}

// dateBy gives content that was imported before the date that it got then, or a copy of an old file would pass for news.
// The user's own date stands, and is remembered.
func (j *importJob) dateBy(ctx context.Context, content digest) error {
	usable := fact.CheckTime(j.At, j.Now) == nil // if not, each row is refused with the cause
	if j.pushed || content == (digest{}) || !usable {
		return nil
	}
	first, err := j.Store.Facts.DateImport(ctx, j.kind, fmt.Sprintf("%016x", content[:]), j.At)
	if err != nil {
		return fmt.Errorf("dating %s: %w", j.Summary.File, err)
	}
	if j.at.IsZero() && !first.Equal(j.At) {
		j.At = first
		j.Summary.Note("the same content was imported before, and keeps its date %s; if it holds at another time too, pass --at", first.Format(time.RFC3339Nano))
	}
	return nil
}

// rowDigest is a batcher that stores nothing.
type rowDigest[T any] struct {
	digest
	table facts.Table[T]
}

func (d *rowDigest[T]) Add(row locatedFact[T]) error {
	d.add(d.table.Undated(&row.fact))
	return nil
}

func (d *rowDigest[T]) Flush() error { return nil }

// dateRows is dateBy for the facts that a file's rows make, so it does not matter how the file was saved.
func (t *tableKind[T]) dateRows(ctx context.Context, job *importJob, known *fileScan) error {
	content, err := job.again()
	if err != nil {
		return job.Unreadable(err)
	}
	trial := *job
	trial.content, trial.Summary = content, Summary{File: job.Summary.File}
	row, err := openRows(ctx, &trial, t.columns)
	if err != nil {
		return err
	}
	defer row.reader.Close()
	row.scan = known
	rows := &rowDigest[T]{table: t.table}
	_ = readRows(ctx, row, t.parse, rows) // the reading proper meets any fault again
	if err := ctx.Err(); err != nil {
		return err
	}
	return job.dateBy(ctx, rows.digest)
}
