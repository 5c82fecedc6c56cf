package generations

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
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

// BenchmarkDates lists in rising order the dates, up to t, of all results on the benchmarks that the ids
// have entered. Between two of them no percentile of theirs changes.
func (s Store) BenchmarkDates(ctx context.Context, ids []fact.ID, t time.Time) ([]time.Time, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT DISTINCT at FROM benchmark_facts
			WHERE at <= {t:DateTime64(3, 'UTC')} AND benchmark IN (SELECT benchmark FROM benchmark_facts WHERE entity_hash IN scope)
			ORDER BY at`,
		Args:  clickhouse.Args{"t": t},
		Scope: clickhouse.Within(ids),
	}, func(at *time.Time) []any { return []any{at} })
}

// DatedStanding is an entity's standing on a benchmark at a moment.
type DatedStanding struct {
	Entity fact.ID
	Moment time.Time
	scoring.Standing
}

// Standings computes the ids' percentiles among all entrants at each moment, ordered by benchmark.
// The results of each alias's Entity count for its Target.
func (s Store) Standings(ctx context.Context, ids []fact.ID, aliases []fact.Alias, moments []time.Time) ([]DatedStanding, error) {
	renames, err := clickhouse.Sendable("renames", aliases, []clickhouse.Column[fact.Alias]{
		clickhouse.Col("entity", func(a *fact.Alias) string { return string(a.Entity) }),
		clickhouse.Col("target", func(a *fact.Alias) string { return string(a.Target) }),
	})
	if err != nil {
		return nil, err
	}
	var standings []DatedStanding
	err = s.db.Each(ctx, clickhouse.Query{
		SQL: `
			SELECT id, fromUnixTimestamp64Milli(moment, 'UTC'), benchmark, best.3, best.4, best.1, best.2,
				entrants, 100 * lower / nullIf(entrants - 1, 0)
			FROM (
				SELECT *, count() OVER (PARTITION BY moment, benchmark) AS entrants,
					rank() OVER (PARTITION BY moment, benchmark ORDER BY best.2) - 1 AS lower
				FROM (
					SELECT moment, id, benchmark, max((at, score, CAST(source, 'String'), variant)) AS best
					FROM (
						SELECT if(target = '', entity, target) AS id, benchmark, at, score, source, variant
						FROM benchmarks_in_force AS results LEFT JOIN renames USING (entity))
					ARRAY JOIN {moments:Array(Int64)} AS moment
					WHERE toUnixTimestamp64Milli(at) <= moment
					GROUP BY moment, id, benchmark))
			WHERE sipHash64(id) IN scope
			ORDER BY benchmark`,
		Args:   clickhouse.Args{"moments": clickhouse.Millis(moments)},
		Scope:  clickhouse.Within(ids),
		Tables: []*ext.Table{renames},
	}, func(rows driver.Rows) error {
		var d DatedStanding
		var entrants uint64
		err := rows.Scan((*string)(&d.Entity), &d.Moment, &d.Benchmark, &d.Source, &d.Variant, &d.At, &d.Score, &entrants, &d.Percentile)
		d.Entrants = int(entrants)
		standings = append(standings, d)
		return err
	})
	return standings, err
}
