package analytics

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// ReadingSpan picks the readings of some signals of some ids with From < at ≤ To.
type ReadingSpan struct {
	IDs      []fact.ID
	Signals  []string
	From, To time.Time
}

func (r ReadingSpan) query(selected, rest string) clickhouse.Query {
	return clickhouse.Query{
		SQL: `SELECT ` + selected + ` FROM readings_in_force WHERE entity_hash IN scope AND signal IN {signals:Array(String)}
			AND at > {from:DateTime64(3, 'UTC')} AND at <= {to:DateTime64(3, 'UTC')} ` + rest,
		Args:  clickhouse.Args{"signals": r.Signals, "from": fact.Moment(r.From), "to": fact.Moment(r.To)},
		Scope: clickhouse.Within(r.IDs),
	}
}

// SignalRange is the lowest and the highest value that an id's signal had.
type SignalRange struct {
	Entity    fact.ID
	Signal    string
	Low, High float64
}

// SignalRanges leaves out the signals without a reading.
func (s Store) SignalRanges(ctx context.Context, span ReadingSpan) ([]SignalRange, error) {
	return clickhouse.SelectAll(ctx, s.db, span.query("any(entity), signal, min(value), max(value)", "GROUP BY entity_hash, signal"),
		func(r *SignalRange) []any { return []any{(*string)(&r.Entity), &r.Signal, &r.Low, &r.High} })
}

// ReadingsWithin lists the readings, oldest first.
func (s Store) ReadingsWithin(ctx context.Context, span ReadingSpan) ([]fact.Reading, error) {
	return clickhouse.SelectAll(ctx, s.db, span.query("entity, signal, at, value", "ORDER BY at"),
		func(r *fact.Reading) []any { return []any{(*string)(&r.Entity), &r.Signal, &r.At, &r.Value} })
}
