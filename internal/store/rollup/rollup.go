package rollup

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
)

// everStored has no end that a clock could reach, since another replica may have stamped a fact ahead of this one's clock.
var everStored = clickhouse.Stored{UpTo: time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)}

const touchedProbes = `(
	SELECT entity_hash, entity, at FROM probe_facts WHERE ` + clickhouse.StoredWithin + `
	UNION ALL
	SELECT entity_hash, toLowCardinality(entity), at FROM correction_facts WHERE fact = 'probe' AND ` + clickhouse.StoredWithin + `)`

// insertWeek takes the ids from the new facts, so that a week that lost all its probes is emptied. It leaves a sealed week alone.
const insertWeek = `
	INSERT INTO probe_weeks (entity, week, probes, days, first_at, last_at, last_passed, packed, day_probes, day_failures,
		midnight_probes, midnight_failures, computed_at)
	WITH toDate({week:DateTime64(3, 'UTC')}) AS monday, at >= monday AND at < monday + 7 AS in_week, toUnixTimestamp64Milli(at) AS ms
	SELECT id, monday, probes,
		arrayFilter(day -> bitAnd(day, 0xffffff) != 0, arrayMap((mask, n) -> bitShiftLeft(toInt64(monday) + n - 1, 24) + mask, hours, arrayEnumerate(hours))),
		first, fromUnixTimestamp64Milli(intDiv(last, 2)), last % 2 = 0, if(probes = 0, '', ` + packWeek + `), probes_by_day, failures_by_day,
		probes_at_midnight, failures_at_midnight, fromUnixTimestamp64Micro({computed_at:Int64})
	FROM (SELECT entity_hash, any(entity) AS id FROM ` + touchedProbes + ` WHERE in_week AND monday >= ` + sealedUntil + ` GROUP BY entity_hash) AS touched
	LEFT JOIN (
		SELECT entity_hash, sum(passed) AS passes, count() AS probes,
			arrayPopFront(arrayDifference(arrayPushFront(arraySort(groupArray(latency_ms)), 0))) AS steps,
			groupBitOrResample(0, 7, 1)(bitShiftLeft(toUInt32(1), toHour(at)), toDayOfWeek(at, 1)) AS hours,
			countResample(0, 7, 1)(toDayOfWeek(at, 1)) AS probes_by_day, sumResample(0, 7, 1)(NOT passed, toDayOfWeek(at, 1)) AS failures_by_day,
			sumResample(0, 7, 1)(ms % 86400000 = 0, toDayOfWeek(at, 1)) AS probes_at_midnight,
			sumResample(0, 7, 1)(ms % 86400000 = 0 AND NOT passed, toDayOfWeek(at, 1)) AS failures_at_midnight,
			min(at) AS first, ` + newestProbes + `
		FROM probes_in_force WHERE in_week AND entity_hash IN (SELECT entity_hash FROM ` + touchedProbes + ` WHERE in_week)
		GROUP BY entity_hash
	) AS summed USING (entity_hash)`

// RollUpProbes computes again the weeks of the services that had a probe stored or corrected within a span.
// newFacts are those of that span.
func (s Store) RollUpProbes(ctx context.Context, stored clickhouse.Stored, newFacts []generations.NewFacts) error {
	i := slices.IndexFunc(newFacts, generations.NewFacts.OfProbes)
	if i < 0 {
		return nil
	}
	first := fact.Weekly.SlotStart(newFacts[i].Earliest)
	last := fact.Weekly.SlotStart(newFacts[i].Latest)
	return s.db.OnShards(ctx, func(ctx context.Context, shard *clickhouse.DB) error {
		if first.Equal(last) {
			return New(shard).rollUpWeek(ctx, stored, first)
		}
		return New(shard).rollUpProbes(ctx, stored)
	})
}

// rollUpProbes goes a week at a time, so that memory does not grow with the span of an import.
func (s Store) rollUpProbes(ctx context.Context, stored clickhouse.Stored) error {
	weeks, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `SELECT DISTINCT toDateTime(toMonday(at), 'UTC') FROM ` + touchedProbes, Args: stored.Args()},
		func(monday *time.Time) []any { return []any{monday} })
	for i := 0; i < len(weeks) && err == nil; i++ {
		err = s.rollUpWeek(ctx, stored, weeks[i])
	}
	return err
}

func (s Store) rollUpWeek(ctx context.Context, stored clickhouse.Stored, monday time.Time) error {
	q, err := s.weekQuery(ctx, stored, monday)
	if err != nil {
		return err
	}
	return s.db.Exec(ctx, q)
}

// weekQuery stamps the rows with a time before they are computed, so a row has every fact that was visible at its stamp.
// Of two statements that run side by side, the one that wins then lacks only facts that the refresher has yet to roll up.
func (s Store) weekQuery(ctx context.Context, stored clickhouse.Stored, monday time.Time) (clickhouse.Query, error) {
	now, err := s.clock(ctx)
	q := clickhouse.Query{SQL: insertWeek, Args: stored.Args()}
	q.Args["week"] = monday
	q.Args["computed_at"] = now.UnixMicro()
	return q, err
}

// clock is that of one shard, whose stamps are never compared with another's.
func (s Store) clock(ctx context.Context) (now time.Time, err error) {
	err = s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT now64(6, 'UTC')`}, &now)
	return now, err
}

// RollUpAllProbes computes every week of the rollup again, and removes the rows that no probe accounts for.
// Sealed weeks stay as they are. It may run beside RollUpProbes.
func (s Store) RollUpAllProbes(ctx context.Context) error {
	return s.db.OnShards(ctx, func(ctx context.Context, shard *clickhouse.DB) error { return New(shard).rollUpAllProbes(ctx) })
}

func (s Store) rollUpAllProbes(ctx context.Context) error {
	began, err := s.clock(ctx)
	if err != nil {
		return err
	}
	if err := s.rollUpProbes(ctx, everStored); err != nil {
		return err
	}
	var sealed time.Time
	if err := s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT toDateTime(assumeNotNull(` + sealedUntil + `), 'UTC')`}, &sealed); err != nil {
		return err
	}
	// An older row was computed from facts that were visible when this began, so it has been written again if any accounts for it.
	return s.db.Exec(ctx, clickhouse.Query{
		SQL: `ALTER TABLE probe_weeks DELETE WHERE computed_at < fromUnixTimestamp64Micro({began:Int64}) AND week >= toDate({sealed:String})
			SETTINGS mutations_sync = 2`,
		Args: clickhouse.Args{"began": began.UnixMicro(), "sealed": sealed.UTC().Format(time.DateOnly)},
	})
}
