package generations

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/scoring"
)

const (
	usualSignals = 12 // of one entity
	fewGaps      = 8  // up to so many, sending the empty ones costs less than leaving them out
)

// ReadingsAt picks each signal's newest reading at or before each of the times, which must rise.
// Given T and T − 7 days, those are momentum's pairs.
func (s Store) ReadingsAt(ctx context.Context, ids []fact.ID, times []time.Time) (map[fact.ID]scoring.Readings, error) {
	var (
		signals    []string
		longestAge time.Duration
	)
	for _, signal := range scoring.Signals() {
		signals = append(signals, signal.Name)
		longestAge = max(longestAge, signal.MaxAge)
	}
	// Resample keeps one aggregate per gap without grouping by it. A reading is one number with its time in the high half,
	// and they come packed in a string, because the driver reads arrays by reflection, an element at a time.
	newest := fmt.Sprintf(`maxResample(0, %d, 1)(bitShiftLeft(toUInt128(ms), 64) + reinterpretAsUInt64(value), gap)`, len(times))
	if len(times) > fewGaps {
		newest = `arrayFilter(newest -> newest != 0, ` + newest + `)`
	}
	// Grouping by a signal's name would take half as long again as by its number. One that this build does not know gets 0.
	q := clickhouse.Query{Scope: clickhouse.Within(ids), Args: facts.GapArgs(times), SQL: fmt.Sprintf(`
		SELECT entity_hash, signal_number, reinterpretAsString(%[3]s)
		FROM (
			SELECT entity_hash, value, toUnixTimestamp64Milli(at) AS ms,
				CAST(transform(signal, {signals:Array(String)}, range(1, toUInt64(%[4]d) + 1), toUInt64(0)), 'UInt64') AS signal_number,
				transform(%[2]s, {negated_times:Array(Int64)}, reverse(range(toUInt32(%[1]d))), toUInt32(0)) AS gap
			FROM readings_in_force
			WHERE entity_hash IN scope AND at > {oldest:DateTime64(3, 'UTC')} AND at <= {last:DateTime64(3, 'UTC')})
		GROUP BY entity_hash, signal_number ORDER BY entity_hash`+clickhouse.InLargeBlocks+`, max_threads = 1`, len(times), facts.GapOf, newest, len(signals))}
	q.Args["oldest"], q.Args["signals"] = times[0].Add(-longestAge), signals

	var (
		hash, previous, signal uint64
		own                    scoring.Readings
		packed                 []byte
	)
	readings := make(map[fact.ID]scoring.Readings, len(ids))
	byHash := clickhouse.IDsByHash(ids)
	fields := []any{&hash, &signal, &packed}
	err := facts.Readings.EachInForce(ctx, s.db, q, func(rows driver.Rows) error {
		if err := rows.Scan(fields...); err != nil || signal == 0 {
			return err
		}
		if own == nil || hash != previous { // an entity's rows mostly come together
			own, previous = readings[byHash[hash]], hash
			if own == nil {
				own = make(scoring.Readings, usualSignals)
				readings[byHash[hash]] = own
			}
		}
		own[signals[signal-1]] = unpackReadings(packed)
		return nil
	})
	return readings, err
}

func unpackReadings(packed []byte) []scoring.Reading {
	const size = 16
	series := make([]scoring.Reading, 0, len(packed)/size)
	for pair := range slices.Chunk(packed, size) {
		if bits, ms := binary.LittleEndian.Uint64(pair), binary.LittleEndian.Uint64(pair[size/2:]); ms != 0 {
			series = append(series, scoring.Reading{At: time.UnixMilli(int64(ms)).UTC(), Value: math.Float64frombits(bits)})
		}
	}
	return series
}

// LastReading is the date of an id's newest reading of a signal.
type LastReading struct {
	Entity fact.ID
	Signal string
	At     time.Time
}

// LastReadings gives those of the ids up to t, however old.
func (s Store) LastReadings(ctx context.Context, ids []fact.ID, t time.Time) (last []LastReading, err error) {
	err = facts.Readings.EachInForce(ctx, s.db, clickhouse.Query{
		SQL: `SELECT any(entity), signal, max(at) FROM readings_in_force
			WHERE entity_hash IN scope AND at <= {t:DateTime64(3, 'UTC')} GROUP BY entity_hash, signal`,
		Args:  clickhouse.Args{"t": t},
		Scope: clickhouse.Within(ids),
	}, clickhouse.Collect(&last, func(r *LastReading) []any { return []any{(*string)(&r.Entity), &r.Signal, &r.At} }))
	return last, err
}
