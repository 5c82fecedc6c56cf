package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"assay/ingest/files/records"
	"assay/internal/domain/fact"
)

// correctedRows are looked up at a time.
const correctedRows = 20_000

// correct reads each row twice: for its key, and then whole, with the stored values in the columns that it leaves out.
func (t *tableKind[T]) correct(ctx context.Context, row *Row, batch batcher[T]) error {
	for {
		held, unreadable := holdRecords(row.reader)
		if err := t.correctHeld(ctx, row, held, batch); err != nil {
			return err
		}
		if errors.Is(unreadable, io.EOF) {
			return nil
		} else if unreadable != nil {
			return row.job.Unreadable(unreadable)
		}
	}
}

func holdRecords(reader records.Reader) ([]records.Record, error) {
	var held []records.Record
	for size := 0; len(held) < correctedRows && size < batchTextBytes; {
		record, err := reader.Next()
		if err != nil {
			return held, err
		}
		kept := *record
		kept.Cells = slices.Clone(record.Cells)
		held = append(held, kept)
		for _, c := range kept.Cells {
			size += len(c.Text)
		}
	}
	return held, nil
}

func (t *tableKind[T]) correctHeld(ctx context.Context, row *Row, held []records.Record, batch batcher[T]) error {
	keys := make([]T, len(held))
	var good []T
	row.keyOnly, row.stored = true, nil
	for i := range held {
		keys[i] = parseRecord(row, &held[i], t.parse)
		if row.cause == "" {
			good = append(good, keys[i])
		}
	}
	if row.fatal != nil {
		return row.fatal
	}
	stored, err := t.table.Stored(ctx, row.job.Store.DB, good)
	if err != nil {
		return fmt.Errorf("finding the facts that %s corrects: %w", row.job.Summary.File, err)
	}
	for i := range held {
		row.keyOnly, row.stored = true, nil
		parsed := parseRecord(row, &held[i], t.parse)
		if row.cause == "" {
			parsed = t.completed(row, stored[0])
			stored = stored[1:]
		}
		if err := finishRow(row, parsed, batch); err != nil {
			return err
		}
	}
	return nil
}

// completed parses the current row with what is stored under its key.
func (t *tableKind[T]) completed(row *Row, stored fact.Values) (parsed T) {
	if stored == nil {
		row.Refuse("", "%s", noOriginal(row.at))
		return parsed
	}
	givesValue := false
	for i, column := range row.columns {
		c := &row.record.Cells[i]
		givesValue = givesValue || !c.Absent && (!column.Key || column.alsoValue)
		if value, found := stored[column.storedName()]; found && c.Absent {
			*c = records.CellOf(value)
		}
	}
	if !givesValue {
		row.Refuse("", "the row has a key and no column to correct")
		return parsed
	}
	row.keyOnly, row.stored = false, stored
	return parseRecord(row, row.record, t.parse)
}

func noOriginal(at time.Time) string {
	return "no fact is stored under this row's key at " + at.Format(time.RFC3339Nano) + ": give the original's time and key columns"
}
