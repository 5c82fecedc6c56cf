-- The probe rollup, and the 30-day window in SQL.

-- +goose NO TRANSACTION
-- +goose Up

-- A row is a week because a service's day lies in the same granule of probe_facts and costs as much to read.
-- Sorted, a week's latencies take half a byte each, where quantile states would be larger than the probes themselves.
-- Each part costs a look-up one read for every column, so granules are small and a finished month is merged into one part.
CREATE TABLE IF NOT EXISTS probe_weeks (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the service' CODEC(ZSTD(1)),
    week Date COMMENT 'Monday of the UTC week' CODEC(ZSTD(1)),
    probes UInt32 COMMENT 'How many there are; 0 once all were retracted' CODEC(T64, ZSTD(1)),
    days Array(Int64) COMMENT 'Each probed day: its number from 1970, above 24 bits of which n is set if hour n had a probe' CODEC(ZSTD(1)),
    first_at DateTime64(3, 'UTC') COMMENT 'Time of the first probe' CODEC(Delta, T64, ZSTD(1)),
    last_at DateTime64(3, 'UTC') COMMENT 'Time of the last probe' CODEC(Delta, T64, ZSTD(1)),
    last_passed Bool COMMENT 'Verdict of the last probe; of several at one time, the worst' CODEC(ZSTD(1)),
    packed String COMMENT 'Those figures again, with the verdicts, challenges and sorted latencies, as bytes for Assay to unpack; empty with no probe' CODEC(ZSTD(1)),
    computed_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row was computed; the newest stands' CODEC(Delta, T64, ZSTD(1))
)
ENGINE = ReplacingMergeTree(computed_at)
PARTITION BY toYYYYMM(week)
ORDER BY (entity_hash, week)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 64, min_compress_block_size = 8192, auto_statistics_types = '',
    old_parts_lifetime = 30, min_bytes_for_wide_part = 1000000, min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1
COMMENT 'Probes by service and week, computed again whenever a fact touches the week';

-- The rules of internal/window, as one of the analysts' views. Probes give the counts and latencies, the rollup the probed hours and all
-- that is older than the window, and schedules the periods. They meet in one GROUP BY and no join, which each shard does for itself.
-- Times are milliseconds, and slots are numbered from 1970.
CREATE VIEW IF NOT EXISTS windows_as_of DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    toUnixTimestamp64Milli({t:DateTime64(3, 'UTC')}) AS end_ms,
    -- The slot of an interval of so many hours, with 720 for a month. 1970 began 72 hours into a week.
    (hours, hour) -> if(hours = 720, toRelativeMonthNum(toDateTime(hour * 3600, 'UTC')), intDiv(hour + 72, hours)) AS slot,
    -- An hourly slot's bit in a probed day, or the nearest.
    (n, d) -> bitShiftLeft(toInt64(1), least(greatest(n - 72 - bitShiftRight(d, 24) * 24, 0), 24)) AS bit_of
SELECT
    entity,
    multiIf(last_checked_at IS NULL, 'UNCHECKED', last_checked_at < fresh_from, 'STALE', last_code % 2 = 1, 'FAILING', 'PASSING') AS health,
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
            max(last_interval) AS check_interval, groupArrayArray(scheduled) AS periods
        FROM (
            -- last has the time in its high bits, so that a maximum finds the newest. 0 is none.
            SELECT
                entity_hash, '' AS id, toUnixTimestamp64Milli(min(at)) AS first_ms, max(toUnixTimestamp64Milli(at) * 2 + NOT passed) AS last,
                sum(passed) AS ok, toUInt64(count() - ok) AS not_ok, if(count(latency_ms) = 0, [], quantilesExact(0.5, 0.95)(latency_ms)) AS ranked,
                emptyArrayInt64() AS probed_days, '' AS last_interval, CAST([], 'Array(Tuple(UInt32, Int64, Int64))') AS scheduled
            FROM probes_in_force
            WHERE at > {t:DateTime64(3, 'UTC')} - INTERVAL 30 DAY AND at <= {t:DateTime64(3, 'UTC')}
            GROUP BY entity_hash
            UNION ALL
            -- A monthly slot that ends in the window began less than 62 days before its end.
            SELECT
                entity_hash, entity, toUnixTimestamp64Milli(first_at), if(last_at > {t:DateTime64(3, 'UTC')}, 0, toUnixTimestamp64Milli(last_at) * 2 + NOT last_passed),
                0, 0, [], if(last_at >= {t:DateTime64(3, 'UTC')} - INTERVAL 62 DAY, days, []), '', []
            FROM probe_weeks AS w FINAL
            WHERE w.probes > 0 AND first_at <= {t:DateTime64(3, 'UTC')}
            UNION ALL
            -- Each unbroken run of one interval is a period: its hours, its first whole slot in the window, and the slot after its last.
            -- The interval 'none' has a slot that never ends.
            SELECT
                entity_hash, id, runs[1].1, 0, 0, 0, [], [], newest,
                arrayFilter(period -> period.3 > period.2, arrayMap((run, until_ms) -> (
                    run.2, greatest(slot(run.2, intDiv(run.1 - 1, 3600000)) + 1, slot(run.2, intDiv(end_ms, 3600000) - 30 * 24)),
                    slot(run.2, intDiv(until_ms, 3600000))), runs, arrayShiftLeft(runs.1, 1, end_ms)))
            FROM (
                SELECT
                    entity_hash, any(entity) AS id, argMax(CAST(check_interval, 'String'), at) AS newest,
                    arrayCompact(change -> change.2, arraySort(groupArray((toUnixTimestamp64Milli(at),
                        transform(check_interval, ['hourly', 'daily', 'weekly', 'monthly'], [1, 24, 168, 720], 1000000000))))) AS runs
                FROM schedules_in_force
                WHERE at <= {t:DateTime64(3, 'UTC')}
                GROUP BY entity_hash
            )
        )
        GROUP BY entity_hash
    )
)
COMMENT 'windows_as_of(t = ...): the columns of windows but kind, for each service with a probe or a schedule by t';
