package rollup

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
	"assay/internal/domain/window"
	"assay/internal/platform/cores"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

const (
	// weeksTouched is the most that a window has a share of.
	weeksTouched   = 6
	windowsPerCore = 256 // at the least
)

// Windows computes each service's window that ends at t. It is fastest for ids that are InDiskOrder.
//
// ClickHouse sums up the probes: whole weeks come from the rollup, and the week that the window's start cuts from the probes.
// t's own week counts as whole, which serves for the present. A service with a later probe in it has it read from the probes too.
func (s Store) Windows(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID]*entity.Window, error) {
	return s.windows(ctx, ids, t, window.Of)
}

// WindowsChangingAt is Windows for a clock hour, but leaves out those that the end of a slot leaves as they were.
func (s Store) WindowsChangingAt(ctx context.Context, ids []fact.ID, hour time.Time) (map[fact.ID]*entity.Window, error) {
	return s.windows(ctx, ids, hour, func(probes *window.Probes, schedules []fact.Schedule, end time.Time) *entity.Window {
		if w := window.Of(probes, schedules, end); !reflect.DeepEqual(w, window.Of(probes, schedules, end.Add(-time.Millisecond))) {
			return w
		}
		return nil
	})
}

// windows leaves out the services for which of gives nil.
func (s Store) windows(ctx context.Context, ids []fact.ID, t time.Time, of func(*window.Probes, []fact.Schedule, time.Time) *entity.Window,
) (map[fact.ID]*entity.Window, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	horizon, err := s.db.Horizon(ctx)
	if err != nil {
		return nil, err
	}
	if err := facts.CheckWindow(t, horizon.At); err != nil {
		return nil, err
	}
	db := s.db.ForComputation(ctx)
	services := clickhouse.Within(ids)
	r := windowReader{store: db, start: t.Add(-entity.WindowLength), end: t, byHash: make(map[uint64]*windowInputs, len(ids))}
	inputs := make([]windowInputs, len(ids))
	weeks := make([]packedWeek, len(ids)*weeksTouched)
	for i, hash := range services {
		inputs[i].hash, inputs[i].weeks, r.byHash[hash] = hash, weeks[i*weeksTouched:][:0:weeksTouched], &inputs[i]
	}
	if err := r.read(ctx, services); err != nil {
		return nil, err
	}
	for i := range inputs {
		slices.SortFunc(inputs[i].schedules, func(a, b fact.Schedule) int { return b.At.Compare(a.At) })
	}
	if err := r.readVotes(ctx, ids, inputs); err != nil {
		return nil, err
	}
	computed := make([]*entity.Window, len(ids))
	failures := make([]error, len(ids))
	cores.Share(len(ids), windowsPerCore, func(from, until int) {
		var probes window.Probes
		for i := from; i < until; i++ {
			failures[i] = inputs[i].addUp(&probes, r.start.UnixMilli(), t)
			probes.Votes = inputs[i].votes
			computed[i] = of(&probes, inputs[i].schedules, t)
		}
	})
	windows := make(map[fact.ID]*entity.Window, len(ids))
	for i, id := range ids {
		if computed[i] != nil {
			windows[id] = computed[i]
		}
	}
	return windows, cmp.Or(failures...)
}

// windowInputs is what is read for one service.
type windowInputs struct {
	hash uint64
	probeSums
	hasEarlier bool // a week before the window has a row
	schedules  []fact.Schedule
	votes      incident.Votes
}

type windowReader struct {
	store      *clickhouse.DB
	start, end time.Time
	byHash     map[uint64]*windowInputs
}

func (r *windowReader) read(ctx context.Context, services clickhouse.Scope) error {
	var overtaken clickhouse.Scope
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		overtaken, err = r.readWeeks(groupCtx, services)
		return err
	})
	// The rollup has the newest probes of the first week, whichever side of the start they lie on.
	group.Go(func() error {
		const noTimes = `toInt64(0), toInt64(0), toInt64(0)`
		upTo := fact.Weekly.AddSlots(r.start, 1).Add(-time.Millisecond)
		return r.readProbes(groupCtx, services, r.start, upTo, noTimes, func(in *windowInputs) *probeSum { return &in.head })
	})
	group.Go(func() error {
		return cmp.Or(r.readSchedules(groupCtx, services), r.readFirstProbes(groupCtx, services))
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if err := r.readEarlier(ctx, services); err != nil {
		return err
	}
	after := fact.Weekly.SlotStart(r.end).Add(-time.Millisecond)
	return r.readProbes(ctx, overtaken, after, r.end, newestProbes, func(in *windowInputs) *probeSum { return &in.tail })
}

// row reads rows that begin with a service's hash, and hands over its inputs once the other columns are in fields.
func (r *windowReader) row(fields []any, take func(*windowInputs) error) func(driver.Rows) error {
	var (
		hash, previous uint64
		inputs         *windowInputs
	)
	fields = append([]any{&hash}, fields...)
	return func(rows driver.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if inputs == nil || hash != previous { // a service's rows mostly come together
			inputs, previous = r.byHash[hash], hash
		}
		return take(inputs)
	}
}

// readWeeks returns the services that have a probe after the window's end in its week.
func (r *windowReader) readWeeks(ctx context.Context, services clickhouse.Scope) (overtaken clickhouse.Scope, err error) {
	q := clickhouse.Query{Scope: services, Args: clickhouse.Args{"t": r.end, "first": fact.Weekly.SlotStart(r.start)}, SQL: `
		SELECT entity_hash, packed FROM probe_weeks FINAL
		WHERE entity_hash IN scope AND week >= {first:DateTime64(3, 'UTC')} AND week <= {t:DateTime64(3, 'UTC')}` + clickhouse.InBulk}
	var week packedWeek
	err = r.store.EachOnShards(ctx, q, r.row([]any{(*string)(&week)}, func(inputs *windowInputs) error {
		if week == "" {
			return nil
		}
		if !week.whole() {
			return errBadPacking
		}
		if times := week.times(); times.firstMs <= r.end.UnixMilli() {
			inputs.weeks = append(inputs.weeks, week)
			if times.after(r.end) {
				overtaken = append(overtaken, inputs.hash)
			}
		}
		return nil
	}))
	return overtaken, err
}

// readFirstProbes is all that most services need of the weeks before the window. Without FINAL a year of them takes little time,
// and only a correction can make a week's first probe a later one.
func (r *windowReader) readFirstProbes(ctx context.Context, services clickhouse.Scope) error {
	q := clickhouse.Query{Scope: services, Args: clickhouse.Args{"first": fact.Weekly.SlotStart(r.start)}, SQL: `
		SELECT entity_hash, toUnixTimestamp64Milli(min(first_at)) FROM probe_weeks
		WHERE entity_hash IN scope AND week < toDate({first:DateTime64(3, 'UTC')}) GROUP BY entity_hash` + clickhouse.InLargeBlocks + `, optimize_move_to_prewhere = 0`}
	var firstMs int64
	return r.store.EachOnShards(ctx, q, r.row([]any{&firstMs}, func(inputs *windowInputs) error {
		inputs.earlier.firstMs, inputs.hasEarlier = firstMs, true
		return nil
	}))
}

// readEarlier reads those weeks whole, for the services with a correction, a monthly slot or no later probe.
func (r *windowReader) readEarlier(ctx context.Context, services clickhouse.Scope) error {
	corrected, _, err := r.store.CorrectedEntities()
	if err != nil {
		return err
	}
	services = slices.DeleteFunc(slices.Clone(services), func(hash uint64) bool {
		inputs := r.byHash[hash]
		_, amended := slices.BinarySearch(corrected, hash)
		monthly := slices.ContainsFunc(inputs.schedules, func(s fact.Schedule) bool { return s.Interval == fact.Monthly })
		needed := inputs.hasEarlier && (amended || monthly || len(inputs.weeks) == 0)
		if needed {
			inputs.earlier = probeSum{}
		}
		return !needed
	})
	q := clickhouse.Query{Scope: services, Args: clickhouse.Args{"first": fact.Weekly.SlotStart(r.start), "horizon": r.end.Add(-window.Lookback)}, SQL: `
		SELECT entity_hash, toUnixTimestamp64Milli(min(first_at)), max(toUnixTimestamp64Milli(last_at) * 2 + NOT last_passed),
			reinterpretAsString(groupArrayArrayIf(days, last_at >= {horizon:DateTime64(3, 'UTC')}))
		FROM probe_weeks FINAL WHERE entity_hash IN scope AND probes > 0 AND week < {first:DateTime64(3, 'UTC')} GROUP BY entity_hash` + clickhouse.InBatchOrder}
	var sum probeSum
	return r.store.EachOnShards(ctx, q, r.row([]any{&sum.firstMs, &sum.last, &sum.days}, func(inputs *windowInputs) error {
		inputs.earlier = sum
		return nil
	}))
}

// readProbes sums up a span. newest is newestProbes, or zeros in their place.
// A granule has whole weeks, so PREWHERE would skip none and only copy the columns again.
func (r *windowReader) readProbes(ctx context.Context, services clickhouse.Scope, after, upTo time.Time, newest string, into func(*windowInputs) *probeSum) error {
	q := clickhouse.Query{Scope: services, Args: clickhouse.Args{"after": after, "up_to": upTo}, SQL: `
		WITH toUnixTimestamp64Milli(at) AS ms
		SELECT entity_hash, ` + newest + `, toUInt32(sum(passed)) AS passes, toUInt32(count() - passes),
			reinterpretAsString(groupArray(latency_ms))
		FROM probes_in_force WHERE entity_hash IN scope AND at > {after:DateTime64(3, 'UTC')} AND at <= {up_to:DateTime64(3, 'UTC')}
		GROUP BY entity_hash` + clickhouse.InLargeBlocks + `, optimize_move_to_prewhere = 0`}
	var sum probeSum
	fields := []any{&sum.last, &sum.challenge, &sum.validChallenge, &sum.passed, &sum.failed, &sum.latencies}
	return facts.Probes.EachInForce(ctx, r.store, q, r.row(fields, func(inputs *windowInputs) error {
		*into(inputs) = sum
		return nil
	}))
}

// readSchedules takes those before the Lookback as one, with the date of the first and the interval of the last.
func (r *windowReader) readSchedules(ctx context.Context, services clickhouse.Scope) error {
	q := clickhouse.Query{Scope: services, Args: clickhouse.Args{"t": r.end, "horizon": r.end.Add(-window.Lookback)}, SQL: `
		SELECT entity_hash, min(at), argMax(check_interval, at), argMax(rule, at) FROM schedules_in_force
		WHERE ` + facts.InScopeByThen + ` GROUP BY entity_hash, greatest(at, {horizon:DateTime64(3, 'UTC')})` + clickhouse.InBatchOrder}
	var schedule fact.Schedule
	fields := []any{&schedule.At, (*string)(&schedule.Interval), &schedule.Rule}
	return facts.Schedules.EachInForce(ctx, r.store, q, r.row(fields, func(inputs *windowInputs) error {
		schedule.Interval = clickhouse.Shared(schedule.Interval)
		schedule.Rule = clickhouse.Shared(schedule.Rule)
		inputs.schedules = append(inputs.schedules, schedule)
		return nil
	}))
}
