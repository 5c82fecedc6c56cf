-- Incidents, the health of a monitor with several locations, and the times when Assay could reach nothing.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS incident_log (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the service' CODEC(ZSTD(1)),
    started_at DateTime64(3, 'UTC') COMMENT 'The first of the two failed checks' CODEC(ZSTD(1)),
    opened_at DateTime64(3, 'UTC') COMMENT 'The second, which opened it' CODEC(ZSTD(1)),
    ended_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The first of the two passes; NULL while it is open' CODEC(ZSTD(1)),
    resolved_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The second, which resolved it' CODEC(ZSTD(1)),
    reason LowCardinality(String) COMMENT 'Reason code of the first failed check',
    imported Bool COMMENT 'The check that opened it was not made by Assay',
    retracted Bool COMMENT 'Late or corrected checks have shown that it did not happen',
    computed_at DateTime64(6, 'UTC') COMMENT 'When its checks were read; the newest row stands' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived' CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(computed_at)
ORDER BY (entity_hash, started_at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024, old_parts_lifetime = 30
COMMENT 'Incidents, computed from the probes';

CREATE TABLE IF NOT EXISTS incident_checkpoint (
    watermark DateTime64(3, 'UTC') COMMENT 'The incidents are those of every probe stored up to this time'
)
ENGINE = ReplacingMergeTree(watermark)
ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30
COMMENT 'Where the search for incidents goes on after a restart';

CREATE TABLE IF NOT EXISTS connectivity_log (
    at DateTime64(3, 'UTC') COMMENT 'When it changed',
    location String COMMENT 'Where the worker runs',
    cut_off Bool COMMENT 'Whether it could reach no host from then on',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived'
)
ENGINE = ReplacingMergeTree
ORDER BY (location, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'When a location lost the network, and when it got it back';

CREATE VIEW IF NOT EXISTS incidents (
    entity String COMMENT 'Id of the service',
    started_at DateTime64(3, 'UTC') COMMENT 'The first of the two failed checks that opened it',
    ended_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The first of the two passes that resolved it; NULL while it is open',
    seconds Nullable(Float64) COMMENT 'From its start to its end; NULL while it is open',
    reason String COMMENT 'Reason code of the first failed check',
    opened_at DateTime64(3, 'UTC') COMMENT 'The check that opened it',
    resolved_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The check that resolved it'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, started_at, ended_at, dateDiff('millisecond', started_at, ended_at) / 1000 AS seconds, reason, opened_at, resolved_at
FROM incident_log FINAL WHERE NOT retracted
COMMENT 'Every incident of every service';

-- The rules of internal/domain/window. Probes give the counts and latencies, the rollup the probed hours and all that is older
-- than the window, and schedules the periods. They meet in one GROUP BY and no join, which each shard does for itself.
-- Times are milliseconds, and slots are numbered from 1970.
CREATE OR REPLACE VIEW windows_as_of DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    toUnixTimestamp64Milli({t:DateTime64(3, 'UTC')}) AS end_ms,
    -- The slot of an interval of so many hours, with 720 for a month. 1970 began 72 hours into a week.
    (hours, hour) -> if(hours = 720, toRelativeMonthNum(toDateTime(hour * 3600, 'UTC')), intDiv(hour + 72, hours)) AS slot,
    -- An hourly slot's bit in a probed day, or the nearest.
    (n, d) -> bitShiftLeft(toInt64(1), least(greatest(n - 72 - bitShiftRight(d, 24) * 24, 0), 24)) AS bit_of
SELECT
    entity,
    multiIf(startsWith(last_rule, 'no-verdict:'), 'NO_VERDICT', last_checked_at IS NULL, 'UNCHECKED', last_rule = 'opted-out' OR last_checked_at < fresh_from, 'STALE',
        last_rule = 'monitor' AND votes > 1, multiIf(2 * ayes > votes, 'PASSING', 2 * ayes < votes, 'FAILING', 'NO_VERDICT'), last_code % 2 = 1, 'FAILING', 'PASSING') AS health,
    fromUnixTimestamp64Milli(began_ms, 'UTC') AS began_at,
    last_checked_at,
    toUInt32(passes) AS passed,
    toUInt32(failures) AS failed,
    if(check_interval = '', NULL, toUInt32(slots)) AS expected,
    if(check_interval = '', NULL, toUInt32(slots - probed_slots)) AS missed,
    passes / nullIf(probes, 0) AS pass_rate,
    if(probes = 0, NULL, greatest(0, (passes + 1.96 * 1.96 / 2 - 1.96 * sqrt(passes * failures / probes + 1.96 * 1.96 / 4)) / (probes + 1.96 * 1.96))) AS pass_rate_lower_bound,
    arrayElementOrNull(quantiles, 1) AS latency_p50_ms,
    arrayElementOrNull(quantiles, 2) AS latency_p95_ms
FROM (
    SELECT
        *, passes + failures AS probes, fromUnixTimestamp64Milli(nullIf(intDiv(last_code, 2), 0), 'UTC') AS last_checked_at,
        transform(check_interval, ['hourly', 'weekly', 'monthly'], [
            toStartOfHour({t:DateTime64(3, 'UTC')}) - INTERVAL 2 HOUR,
            toDateTime(toMonday({t:DateTime64(3, 'UTC')}) - 14, 'UTC'),
            toDateTime(toStartOfMonth({t:DateTime64(3, 'UTC')}) - INTERVAL 2 MONTH, 'UTC')],
            toStartOfDay({t:DateTime64(3, 'UTC')}) - INTERVAL 2 DAY) AS fresh_from,
        arraySum(period -> period.3 - period.2, periods) AS slots,
        arraySum(period -> if(period.1 = 1,
            arraySum(d -> bitCount(bitAnd(d, bit_of(period.3, d) - bit_of(period.2, d))), days),
            arrayUniq(arrayFilter(n -> n >= period.2 AND n < period.3, arrayMap(d -> slot(period.1, bitShiftRight(d, 24) * 24), days)))), periods) AS probed_slots
    FROM (
        SELECT
            max(id) AS entity, min(first_ms) AS began_ms, max(last) AS last_code, sum(ok) AS passes, sum(not_ok) AS failures,
            groupArrayArray(ranked) AS quantiles, groupArrayArray(probed_days) AS days,
            max(last_interval) AS check_interval, max(rule_in_force) AS last_rule, groupArrayArray(scheduled) AS periods,
            sum(fresh) AS votes, sum(fresh_passes) AS ayes
        FROM (
            -- last has the time in its high bits, so that a maximum finds the newest. 0 is none.
            SELECT
                entity_hash, '' AS id, toUnixTimestamp64Milli(min(at)) AS first_ms, max(toUnixTimestamp64Milli(at) * 2 + NOT passed) AS last,
                sum(passed) AS ok, toUInt64(count() - ok) AS not_ok, if(count(latency_ms) = 0, [], quantilesExact(0.5, 0.95)(latency_ms)) AS ranked,
                emptyArrayInt64() AS probed_days, '' AS last_interval, '' AS rule_in_force, CAST([], 'Array(Tuple(UInt32, Int64, Int64))') AS scheduled,
                toUInt64(0) AS fresh, toUInt64(0) AS fresh_passes
            FROM probes_in_force
            WHERE at > {t:DateTime64(3, 'UTC')} - INTERVAL 30 DAY AND at <= {t:DateTime64(3, 'UTC')}
            GROUP BY entity_hash
            UNION ALL
            -- A monthly slot that ends in the window began less than 62 days before its end.
            SELECT
                entity_hash, entity, toUnixTimestamp64Milli(first_at), if(last_at > {t:DateTime64(3, 'UTC')}, 0, toUnixTimestamp64Milli(last_at) * 2 + NOT last_passed),
                0, 0, [], if(last_at >= {t:DateTime64(3, 'UTC')} - INTERVAL 62 DAY, days, []), '', '', [], 0, 0
            FROM probe_weeks AS w FINAL
            WHERE w.probes > 0 AND first_at <= {t:DateTime64(3, 'UTC')}
            UNION ALL
            -- Each unbroken run of one interval is a period: its hours, its first whole slot in the window, and the slot after its last.
            -- The interval 'none' has a slot that never ends.
            SELECT
                entity_hash, id, runs[1].1, 0, 0, 0, [], [], newest, newest_rule,
                arrayFilter(period -> period.3 > period.2, arrayMap((run, until_ms) -> (
                    run.2, greatest(slot(run.2, intDiv(run.1 - 1, 3600000)) + 1, slot(run.2, intDiv(end_ms, 3600000) - 30 * 24)),
                    slot(run.2, intDiv(until_ms, 3600000))), runs, arrayShiftLeft(runs.1, 1, end_ms))), 0, 0
            FROM (
                SELECT
                    entity_hash, any(entity) AS id, argMax(CAST(check_interval, 'String'), at) AS newest, argMax(CAST(rule, 'String'), at) AS newest_rule,
                    arrayCompact(change -> change.2, arraySort(groupArray((toUnixTimestamp64Milli(at),
                        transform(check_interval, ['hourly', 'daily', 'weekly', 'monthly'], [1, 24, 168, 720], 1000000000))))) AS runs
                FROM schedules_in_force
                WHERE at <= {t:DateTime64(3, 'UTC')}
                GROUP BY entity_hash
            )
            UNION ALL
            -- A location votes with its last check, until another has checked three times since, or two hours later.
            SELECT entity_hash, '', arrayMax(lasts.1), 0, 0, 0, [], [], '', '', [], arrayCount(l -> l.1 > cutoff, lasts), arrayCount(l -> l.1 > cutoff AND l.2, lasts)
            FROM (
                SELECT entity_hash, groupArray((-negated[1], verdict)) AS lasts, greatest(max(-negated[3]), max(-negated[1]) - 7200000) AS cutoff
                FROM (
                    SELECT entity_hash, groupArraySorted(3)(-toUnixTimestamp64Milli(at)) AS negated, argMax(passed, at) AS verdict
                    FROM probes_in_force
                    WHERE at > {t:DateTime64(3, 'UTC')} - INTERVAL 5 HOUR AND at <= {t:DateTime64(3, 'UTC')}
                    GROUP BY entity_hash, location
                )
                GROUP BY entity_hash
            )
        )
        GROUP BY entity_hash
    )
)
COMMENT 'windows_as_of(t = ...): the columns of windows but kind, for each service with a probe or a schedule by t';
