-- The daily probe rollup, and the 30-day window for any moment.

-- +goose NO TRANSACTION
-- +goose Up

-- It has no latency quantiles: their states would be larger than the probes themselves.
CREATE TABLE IF NOT EXISTS probe_days (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key',
    entity LowCardinality(String) COMMENT 'Id of the service' CODEC(ZSTD(1)),
    day Date COMMENT 'The UTC day' CODEC(Delta, T64, ZSTD(1)),
    passed UInt32 COMMENT 'Probes that passed' CODEC(ZSTD(1)),
    failed UInt32 COMMENT 'Probes that failed' CODEC(ZSTD(1)),
    hours UInt32 COMMENT 'Bit n is set if hour n had a probe; 0 once all were retracted' CODEC(ZSTD(1)),
    first_at DateTime64(3, 'UTC') COMMENT 'Time of the first probe' CODEC(Delta, T64, ZSTD(1)),
    last_at DateTime64(3, 'UTC') COMMENT 'Time of the last probe' CODEC(Delta, T64, ZSTD(1)),
    last_passed Bool COMMENT 'Verdict of the last probe; of several at one time, the worst' CODEC(ZSTD(1)),
    computed_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row was computed; the newest stands' CODEC(Delta, T64, ZSTD(1))
)
ENGINE = ReplacingMergeTree(computed_at)
PARTITION BY toYYYYMM(day)
ORDER BY (entity_hash, day)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 256, min_compress_block_size = 16384, auto_statistics_types = '', old_parts_lifetime = 30
COMMENT 'Probes by service and day, computed again whenever a fact touches the day';

-- Probes give the counts and latencies, the rollup gives the probed hours and all that is older than
-- the window, and schedules give the periods. They meet in one GROUP BY and no join, so a filter on
-- entity_hash reaches each table's index. Times are milliseconds, and slots are numbered from 1970.
-- `since` is 30 days before t. Slots and health need only the probes of t's day, so whoever wants
-- nothing else may give the end of the day before, and is spared the scan.
CREATE VIEW IF NOT EXISTS windows_at AS
WITH
    toUnixTimestamp64Milli({t:DateTime64(3, 'UTC')}) AS end_ms,
    end_ms - 30 * 86400000 AS start_ms,
    (unit, ms) -> multiIf(
        unit = 'hourly', intDiv(ms, 3600000),
        unit = 'weekly', intDiv(ms + 3 * 86400000, 7 * 86400000),
        unit = 'monthly', toInt64(toRelativeMonthNum(toDateTime(intDiv(ms, 1000), 'UTC'))),
        intDiv(ms, 86400000)) AS slot,
    -- A probed day is its number above its 24 bits of hours. This is an hourly slot's bit in it, or the nearest.
    (hour, d) -> bitShiftLeft(toInt64(1), least(24, greatest(0, hour - bitShiftRight(d, 24) * 24))) AS bit_of
SELECT
    entity_hash,
    entity,
    fromUnixTimestamp64Milli(began_ms, 'UTC') AS began_at,
    fromUnixTimestamp64Milli(nullIf(last_ms, 0), 'UTC') AS last_checked_at,
    multiIf(
        last_ms = 0, 'UNCHECKED',
        slot(schedule.2, last_ms) < slot(schedule.2, end_ms) - 2, 'STALE',
        last_failed, 'FAILING',
        'PASSING') AS health,
    toUInt32(passes) AS passed,
    toUInt32(failures) AS failed,
    if(schedule.2 = '', NULL, toUInt32(slots)) AS expected,
    if(schedule.2 = '', NULL, toUInt32(slots - probed_slots)) AS missed,
    passes / nullIf(probes, 0) AS pass_rate,
    if(probes = 0, NULL, greatest(0, (passes + 1.96 * 1.96 / 2 - 1.96 * sqrt(passes * failures / probes + 1.96 * 1.96 / 4)) / (probes + 1.96 * 1.96))) AS pass_rate_lower_bound,
    arrayElementOrNull(latencies, 1) AS latency_p50_ms,
    arrayElementOrNull(latencies, 2) AS latency_p95_ms,
    schedule.2 AS check_interval,
    schedule.3 AS rule,
    toUInt8(challenge_code % 256) AS challenge_protocols,
    fromUnixTimestamp64Milli(nullIf(valid_challenge_ms, 0), 'UTC') AS valid_challenge_at
FROM (
    SELECT
        entity_hash, entity, began_ms, passes, failures, passes + failures AS probes, latencies, schedule, challenge_code, valid_challenge_ms,
        intDiv(last_code, 2) AS last_ms, last_code % 2 = 1 AS last_failed,
        arraySum(period -> period.3 - period.2, periods) AS slots,
        arraySum(period -> arraySum(d -> bitCount(bitAnd(d, bit_of(period.3, d) - bit_of(period.2, d))), days),
            arrayFilter(period -> period.1 = 'hourly', periods))
        + arraySum(period -> arrayUniq(arrayFilter(n -> n >= period.2 AND n < period.3, arrayMap(d -> slot(period.1, bitShiftRight(d, 24) * 86400000), days))),
            arrayFilter(period -> period.1 != 'hourly', periods)) AS probed_slots
    FROM (
        SELECT
            entity_hash, entity, began_ms, last_code, passes, failures, latencies, days, challenge_code, valid_challenge_ms, changes[-1] AS schedule,
            -- Each unbroken run of one interval, as its first whole slot in the window and the slot after its last.
            arrayFilter(period -> period.1 != 'none' AND period.3 > period.2, arrayMap(
                (run, until_ms) -> (run.2, greatest(slot(run.2, run.1 - 1) + 1, slot(run.2, start_ms)), slot(run.2, until_ms)),
                runs, arrayShiftLeft(runs.1, 1, end_ms))) AS periods
        FROM (
            SELECT
                entity_hash, max(id) AS entity, min(first_ms) AS began_ms, max(last) AS last_code,
                sum(ok) AS passes, sum(not_ok) AS failures, groupArrayArray(quantiles) AS latencies,
                max(challenge) AS challenge_code, max(valid_challenge) AS valid_challenge_ms,
                groupArrayArray(probed_days) AS days, groupArrayArray(schedule_changes) AS changes,
                arrayCompact(change -> change.2, changes) AS runs
            FROM (
                -- last and challenge have the time in their high bits, so that a maximum finds the newest. 0 is none.
                SELECT
                    entity_hash, '' AS id, toUnixTimestamp64Milli(min(at)) AS first_ms,
                    max(toUnixTimestamp64Milli(at) * 2 + NOT passed) AS last,
                    sum(passed) AS ok, toUInt64(count() - ok) AS not_ok,
                    if(count(latency_ms) = 0, [], quantilesExactIf(0.5, 0.95)(assumeNotNull(latency_ms), latency_ms IS NOT NULL)) AS quantiles,
                    maxIf(toUnixTimestamp64Milli(at) * 256 + protocols, protocols != 0) AS challenge,
                    maxIf(toUnixTimestamp64Milli(at), protocols != 0 AND passed) AS valid_challenge,
                    CAST([], 'Array(Int64)') AS probed_days,
                    CAST([], 'Array(Tuple(Int64, String, String))') AS schedule_changes
                FROM probes_in_force
                WHERE at > {since:DateTime64(3, 'UTC')} AND at <= {t:DateTime64(3, 'UTC')}
                GROUP BY entity_hash
                UNION ALL
                -- A monthly slot that ends in the window began at most 61 days before its end.
                SELECT
                    entity_hash, any(entity), toUnixTimestamp64Milli(min(first_at)),
                    maxIf(toUnixTimestamp64Milli(last_at) * 2 + NOT last_passed, last_at <= {t:DateTime64(3, 'UTC')}),
                    0, 0, [], 0, 0, groupArrayIf(bitShiftLeft(toInt64(toUInt16(day)), 24) + hours, last_at >= {t:DateTime64(3, 'UTC')} - INTERVAL 61 DAY), []
                FROM probe_days FINAL
                WHERE hours != 0 AND first_at <= {t:DateTime64(3, 'UTC')}
                GROUP BY entity_hash
                UNION ALL
                SELECT
                    entity_hash, any(entity), toUnixTimestamp64Milli(min(at)), 0,
                    0, 0, [], 0, 0, [], arraySort(groupArray((toUnixTimestamp64Milli(at), CAST(check_interval, 'String'), CAST(rule, 'String'))))
                FROM schedules_in_force
                WHERE at <= {t:DateTime64(3, 'UTC')}
                GROUP BY entity_hash
            )
            GROUP BY entity_hash
        )
    )
)
COMMENT 'The 30-day window that ends at t, for each service with a probe or a schedule by then';
