package store

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	chcolumn "github.com/ClickHouse/clickhouse-go/v2/lib/column"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"assay/internal/entity"
	"assay/internal/fact"
	"assay/internal/window"
)

// weeksRead is how many sums of weeks a service mostly has: its whole weeks in the window, and one for all before.
const weeksRead = 6

// The driver grows a column of long strings a quarter at a time, and so copies it five times over.
// The rollup's latencies come in blocks of a set size, for which it is given room at once.
const stepsColumn, inSmallBlocks, stepsBlockBytes = "latency_steps", ` SETTINGS max_block_size = 1024`, 1024 * 180

func init() {
	chcolumn.WithColStrProvider(func(name string) (room proto.ColStr) {
		if name == stepsColumn {
			room.Buf = make([]byte, 0, stepsBlockBytes)
		}
		return room
	})
}

// Windows computes each service's window that ends at t. It is fastest for ids that are InDiskOrder.
//
// ClickHouse sums up the probes: whole weeks come from the rollup, and the week that the window's start cuts from the probes.
// t's own week counts as whole, which serves for the present. A service with a later probe in it has it read from the probes too.
func (s *Store) Windows(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID]*entity.Window, error) {
	inputs, r := make([]windowInputs, len(ids)), windowReader{store: s, end: t, byHash: make(map[uint64]*windowInputs, len(ids))}
	for i, id := range ids {
		inputs[i].id, inputs[i].weeks, r.byHash[hashOf(id)] = id, make([]probeSum, 0, weeksRead), &inputs[i]
	}
	if err := r.read(ctx, within(ids)); err != nil {
		return nil, err
	}
	computed, cores := make([]*entity.Window, len(ids)), runtime.GOMAXPROCS(0)
	err := together(ctx, cores, func(_ context.Context, core int) error {
		var probes window.Probes
		for i := len(ids) * core / cores; i < len(ids)*(core+1)/cores; i++ {
			if err := addUp(&probes, inputs[i].weeks, inputs[i].cut); err != nil {
				return err
			}
			slices.SortFunc(inputs[i].schedules, func(a, b fact.Schedule) int { return b.At.Compare(a.At) })
			computed[i] = window.Of(&probes, inputs[i].schedules, t)
		}
		return nil
	})
	windows := make(map[fact.ID]*entity.Window, len(ids))
	for i, id := range ids {
		windows[id] = computed[i]
	}
	return windows, err
}

// windowInputs is what is read for one service. Each of the queries that run side by side has a field of its own.
type windowInputs struct {
	id         fact.ID
	weeks, cut []probeSum
	schedules  []fact.Schedule
}

type windowReader struct {
	store  *Store
	end    time.Time
	byHash map[uint64]*windowInputs
}

func (r *windowReader) read(ctx context.Context, ids []fact.ID) error {
	start := r.end.Add(-entity.WindowLength)
	firstWhole := fact.Weekly.AddSlots(start, 1)
	var overtaken []fact.ID
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		overtaken, err = r.readWeeks(groupCtx, ids, firstWhole)
		return err
	})
	// The rollup has the newest probes of the first week, whichever side of the start they lie on.
	group.Go(func() error {
		return r.readProbes(groupCtx, ids, start, firstWhole.Add(-time.Millisecond), `toInt64(0), toInt64(0), toInt64(0)`)
	})
	group.Go(func() error { return r.readSchedules(groupCtx, ids) })
	if err := group.Wait(); err != nil {
		return err
	}
	return r.readProbes(ctx, within(overtaken), fact.Weekly.SlotStart(r.end).Add(-time.Millisecond), r.end, newestProbes)
}

// each reads rows that begin with a service's hash, and hands over its inputs once the other columns are in fields.
func (r *windowReader) each(ctx context.Context, q query, fields []any, take func(*windowInputs)) error {
	var (
		hash, previous uint64
		inputs         *windowInputs
	)
	fields = append([]any{&hash}, fields...)
	return r.store.eachOnShards(ctx, q, func(rows driver.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if inputs == nil || hash != previous { // a service's rows mostly come together
			inputs, previous = r.byHash[hash], hash
		}
		take(inputs)
		return nil
	})
}

// readWeeks returns the services that have a probe after the window's end in its week, and takes only the dates of such a week.
func (r *windowReader) readWeeks(ctx context.Context, ids []fact.ID, firstWhole time.Time) (overtaken []fact.ID, err error) {
	const weeks = `probe_weeks FINAL WHERE entity_hash IN scope AND passed + failed > 0`
	q := query{scope: ids, args: args{"t": r.end, "whole": firstWhole, "horizon": r.end.Add(-window.Lookback)}, sql: `
		WITH toUnixTimestamp64Milli(first_at) AS first, toUnixTimestamp64Milli(last_at) * 2 + NOT last_passed AS last
		SELECT entity_hash, first, reinterpretAsString(days), last, challenge, valid_challenge, passed, failed, latencies AS ` + stepsColumn + `
		FROM ` + weeks + ` AND week >= {whole:DateTime64(3, 'UTC')} AND week <= {t:DateTime64(3, 'UTC')}` + inSmallBlocks + `
		UNION ALL
		SELECT entity_hash, min(first), reinterpretAsString(groupArrayArrayIf(days, last_at >= {horizon:DateTime64(3, 'UTC')})),
			max(last), max(challenge), max(valid_challenge), 0, 0, ''
		FROM ` + weeks + ` AND week < {whole:DateTime64(3, 'UTC')} GROUP BY entity_hash`}
	var sum probeSum
	endMs, fields := r.end.UnixMilli(), []any{&sum.firstMs, &sum.days, &sum.last, &sum.challenge, &sum.validChallenge, &sum.passed, &sum.failed, &sum.steps}
	err = r.each(ctx, q, fields, func(inputs *windowInputs) {
		switch {
		case sum.last/2 <= endMs:
			inputs.weeks = append(inputs.weeks, sum)
		case sum.firstMs <= endMs:
			inputs.weeks, overtaken = append(inputs.weeks, probeSum{firstMs: sum.firstMs, days: sum.days}), append(overtaken, inputs.id)
		}
	})
	return overtaken, err
}

// readProbes sums up a span. newest is newestProbes, or zeros in their place.
func (r *windowReader) readProbes(ctx context.Context, ids []fact.ID, after, upTo time.Time, newest string) error {
	q := query{scope: ids, args: args{"after": after, "up_to": upTo}, sql: `
		WITH toUnixTimestamp64Milli(at) AS ms
		SELECT entity_hash, ` + newest + `, toUInt32(sum(passed)) AS passes, toUInt32(count() - passes), reinterpretAsString(groupArray(latency_ms))
		FROM probes_in_force WHERE entity_hash IN scope AND at > {after:DateTime64(3, 'UTC')} AND at <= {up_to:DateTime64(3, 'UTC')}
		GROUP BY entity_hash`}
	var sum probeSum
	fields := []any{&sum.last, &sum.challenge, &sum.validChallenge, &sum.passed, &sum.failed, &sum.latencies}
	return r.each(ctx, q, fields, func(inputs *windowInputs) { inputs.cut = append(inputs.cut, sum) })
}

// readSchedules takes those before the Lookback as one, with the date of the first and the interval of the last.
func (r *windowReader) readSchedules(ctx context.Context, ids []fact.ID) error {
	q := query{scope: ids, args: args{"t": r.end, "horizon": r.end.Add(-window.Lookback)}, sql: `
		SELECT entity_hash, min(at), argMax(check_interval, at), argMax(rule, at) FROM schedules_in_force
		WHERE ` + inScopeByThen + ` GROUP BY entity_hash, greatest(at, {horizon:DateTime64(3, 'UTC')})`}
	var schedule fact.Schedule
	fields := []any{&schedule.At, (*string)(&schedule.Interval), &schedule.Rule}
	return r.each(ctx, q, fields, func(inputs *windowInputs) { inputs.schedules = append(inputs.schedules, schedule) })
}
