package rollup

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// sealedUntil is SQL for the Monday before which a shard's rollup is final.
const sealedUntil = `(SELECT maxIf(horizon, sealed) FROM probe_horizons)`

// Removal says how far probes may be removed. Its last two times are by ClickHouse's clock.
type Removal struct {
	Before time.Time // a Monday; zero only finishes what was begun
	// TakenIn is the time up to which all that follows the stored probes has read them.
	TakenIn time.Time
	// Settled is the time before which a step must have been taken for the next to follow. Since then every process
	// has noticed that step, and the inserts that began before it have ended.
	Settled time.Time
}

// RemoveProbes takes whichever of three steps are due, on each shard by itself. Any can be repeated.
//
//  1. It records the horizon, which closes the weeks before it to writers and readers.
//  2. It rolls those weeks up for the last time, and seals them.
//  3. It drops their probes.
//
// It waits for a running backup, which reads one table after another. That could otherwise hold a seal without what was
// kept for it, or lack both the seal and the probes.
func (s Store) RemoveProbes(ctx context.Context, r Removal) error {
	defer s.db.ForgetHorizon()
	return s.db.OnShards(ctx, func(ctx context.Context, shard *clickhouse.DB) error {
		return New(shard).removeProbes(ctx, r, s.db.BackupRunning)
	})
}

type backupCheck func(context.Context) (running bool, err error)

// removalState is how far a shard has come. A Monday that is not there yet is 1970's first day.
type removalState struct {
	horizon, settledHorizon time.Time
	sealed, settledSealed   time.Time
	hash                    uint64 // one that belongs on the shard
}

func (s Store) removeProbes(ctx context.Context, r Removal, backupRunning backupCheck) error {
	var state removalState
	err := s.db.ScanOne(ctx, clickhouse.Query{Args: clickhouse.Args{"settled": r.Settled.UnixMicro()}, SQL: `
		WITH toDateTime(horizon, 'UTC') AS monday, stored_at <= fromUnixTimestamp64Micro({settled:Int64}) AS settled
		SELECT max(monday), maxIf(monday, settled), maxIf(monday, sealed), maxIf(monday, sealed AND settled), any(entity_hash) FROM probe_horizons`,
	}, &state.horizon, &state.settledHorizon, &state.sealed, &state.settledSealed, &state.hash)
	if err != nil {
		return err
	}
	if running, err := backupRunning(ctx); running || err != nil {
		return err
	}
	if err := s.closeWeeks(ctx, state, r); err != nil {
		return err
	}
	if err := s.sealWeeks(ctx, state, r, backupRunning); err != nil {
		return err
	}
	if err := s.dropBefore(ctx, "probe_facts", state.settledSealed); err != nil {
		return err
	}
	return s.dropBefore(ctx, "kept_probes", state.settledSealed)
}

// storedWeek sums up the rows of a week's probes and their corrections.
type storedWeek struct {
	monday, lastStored time.Time
	rows, hash         uint64
}

// storedWeeks lists, oldest first, those that have any.
func (s Store) storedWeeks(ctx context.Context, span clickhouse.Span) ([]storedWeek, error) {
	if span.Start.Before(fact.Earliest) {
		span.Start = fact.Earliest
	}
	if !span.Start.Before(span.End) {
		return nil, nil
	}
	return clickhouse.SelectAll(ctx, s.db, span.Query(`
		SELECT toDateTime(toMonday(at), 'UTC') AS monday, max(stored), count(), any(entity_hash) FROM (
			SELECT entity_hash, at, toDateTime64(stored_at, 6, 'UTC') AS stored FROM probe_facts WHERE `+clickhouse.InSpan+`
			UNION ALL SELECT entity_hash, at, stored_at FROM correction_facts WHERE fact = 'probe' AND `+clickhouse.InSpan+`
		) GROUP BY monday ORDER BY monday`), func(w *storedWeek) []any { return []any{&w.monday, &w.lastStored, &w.rows, &w.hash} })
}

// closeWeeks records no horizon while there is nothing to remove, or while an import of those weeks is under way.
func (s Store) closeWeeks(ctx context.Context, state removalState, r Removal) error {
	weeks, err := s.storedWeeks(ctx, clickhouse.Span{Start: state.horizon, End: r.Before})
	if err != nil || len(weeks) == 0 {
		return err
	}
	for _, week := range weeks {
		if week.lastStored.After(r.Settled) {
			return nil
		}
	}
	return s.recordHorizon(ctx, weeks[0].hash, r.Before, false)
}

// sealWeeks goes a week at a time, so that memory does not grow with the history.
func (s Store) sealWeeks(ctx context.Context, state removalState, r Removal, backupRunning backupCheck) error {
	weeks, err := s.storedWeeks(ctx, clickhouse.Span{Start: state.sealed, End: state.settledHorizon})
	if err != nil {
		return err
	}
	for _, week := range weeks {
		if week.lastStored.After(r.TakenIn) {
			return nil
		}
		until := fact.Weekly.AddSlots(week.monday, 1)
		if err := s.rollUpWeek(ctx, everStored, week.monday); err != nil {
			return err
		}
		if err := s.keepProbes(ctx, until, week.rows); err != nil {
			return err
		}
		if err := s.db.Exec(ctx, clickhouse.Span{Start: week.monday, End: until}.Query(insertCorrected)); err != nil {
			return err
		}
		if running, err := backupRunning(ctx); running || err != nil {
			return err
		}
		if err := s.recordHorizon(ctx, state.hash, until, true); err != nil {
			return err
		}
	}
	return nil
}

func (s Store) recordHorizon(ctx context.Context, hash uint64, monday time.Time, sealed bool) error {
	return s.db.Exec(ctx, clickhouse.Query{
		SQL:  `INSERT INTO probe_horizons (entity_hash, horizon, sealed) SELECT {hash:UInt64}, toDate({monday:DateTime64(3, 'UTC')}), {sealed:Bool}`,
		Args: clickhouse.Args{"hash": hash, "monday": monday, "sealed": sealed},
	})
}

// dropBefore is for a table whose partitions are named by a date.
func (s Store) dropBefore(ctx context.Context, table string, before time.Time) error {
	if before.Unix() <= 0 {
		return nil
	}
	return s.db.DropPartitions(ctx, table, clickhouse.Query{
		SQL: `SELECT DISTINCT partition_id FROM system.parts
			WHERE database = currentDatabase() AND table = {table:String} AND active AND partition_id < {before:String} ORDER BY partition_id`,
		Args: clickhouse.Args{"table": table, "before": before.UTC().Format("20060102")},
	})
}
