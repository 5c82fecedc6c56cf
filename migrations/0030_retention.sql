-- The removal of old probes, and the views that must know of it.

-- +goose NO TRANSACTION
-- +goose Up

-- Each shard has rows of its own, so that they are backed up and restored with its probes.
CREATE TABLE IF NOT EXISTS probe_horizons (
    entity_hash UInt64 COMMENT 'Any hash that belongs on the shard',
    horizon Date COMMENT 'A Monday, before which probes can be neither stored, corrected nor read',
    sealed Bool COMMENT 'Whether the rollup before it is final, so that the probes may be dropped',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When this was recorded'
)
ENGINE = MergeTree
ORDER BY horizon
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, auto_statistics_types = ''
COMMENT 'How far probes have been given up; the latest Monday stands';

CREATE TABLE IF NOT EXISTS kept_probes (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    horizon Date COMMENT 'The sealed horizon that the row belongs to',
    entity LowCardinality(String) COMMENT 'Id of the service' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the check began',
    location LowCardinality(String) COMMENT 'Where the check ran',
    passed Bool COMMENT 'The verdict',
    status Nullable(UInt16) COMMENT 'HTTP status; NULL without a response',
    latency_ms Nullable(UInt32) COMMENT 'Milliseconds to the response headers; NULL without a response',
    method LowCardinality(String) COMMENT 'The check and its version',
    verb LowCardinality(String) COMMENT 'The HTTP method sent',
    reason LowCardinality(String) COMMENT 'Code of the outcome',
    protocols UInt8 COMMENT 'Payment protocols offered, as bits',
    stored_at DateTime64(6, 'UTC') COMMENT 'When the fact, or its correction, arrived',
    checks UInt64 COMMENT 'This probe and the removed ones up to the next that is kept',
    failures UInt64 COMMENT 'How many of those failed'
)
ENGINE = ReplacingMergeTree
PARTITION BY horizon
ORDER BY (entity_hash, at, location)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024, auto_statistics_types = ''
COMMENT 'The few probes of sealed weeks that tell how each service stood at the horizon';

CREATE TABLE IF NOT EXISTS corrected_probes (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity LowCardinality(String) COMMENT 'Id of the service' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the check began',
    location LowCardinality(String) COMMENT 'Where the check ran',
    passed Bool COMMENT 'The verdict',
    status Nullable(UInt16) COMMENT 'HTTP status; NULL without a response',
    latency_ms Nullable(UInt32) COMMENT 'Milliseconds to the response headers; NULL without a response',
    method LowCardinality(String) COMMENT 'The check and its version',
    verb LowCardinality(String) COMMENT 'The HTTP method sent',
    reason LowCardinality(String) COMMENT 'Code of the outcome',
    protocols UInt8 COMMENT 'Payment protocols offered, as bits'
)
ENGINE = ReplacingMergeTree
ORDER BY (entity_hash, at, location)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, auto_statistics_types = ''
COMMENT 'The probes of sealed weeks that have a correction, as they were first stored';

CREATE VIEW IF NOT EXISTS probe_trail_in_force AS
SELECT entity_hash, entity, at, location, passed, status, latency_ms, method, verb, reason, protocols, stored_at,
    toUInt64(1) AS checks, toUInt64(NOT passed) AS failures
FROM probes_in_force
WHERE at >= (SELECT toDateTime(maxIf(horizon, sealed), 'UTC') FROM probe_horizons)
UNION ALL
SELECT entity_hash, entity, at, location, passed, status, latency_ms, method, verb, reason, protocols, stored_at, checks, failures
FROM kept_probes FINAL
WHERE horizon = (SELECT maxIf(horizon, sealed) FROM probe_horizons)
COMMENT 'Probes, corrected, with only those that are kept of the sealed weeks';

-- A period runs from after one moment up to another, so a period of whole days needs these when the probes are gone.
ALTER TABLE probe_weeks
    ADD COLUMN IF NOT EXISTS midnight_probes Array(UInt32) COMMENT 'The number of probes in the first millisecond of each day from Monday' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS midnight_failures Array(UInt32) COMMENT 'How many of them failed' CODEC(ZSTD(1));

CREATE OR REPLACE VIEW probes (
    entity String COMMENT 'Id of the entity',
    at DateTime64(3, 'UTC') COMMENT 'When the check began',
    location LowCardinality(String) COMMENT 'Where it ran',
    passed Bool COMMENT 'The verdict',
    status Nullable(UInt16) COMMENT 'HTTP status; NULL without a response',
    latency_ms Nullable(UInt32) COMMENT 'Milliseconds to the response headers',
    method LowCardinality(String) COMMENT 'The check and its version',
    verb LowCardinality(String) COMMENT 'The HTTP method sent',
    reason LowCardinality(String) COMMENT 'Code of the outcome',
    stored_at DateTime64(6, 'UTC') COMMENT 'When the fact, or its correction, arrived',
    corrected Bool COMMENT 'Whether a correction replaced the original'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, location, passed, status, latency_ms, method, verb, reason, stored_at, corrected FROM probes_in_force
WHERE at >= (SELECT toDateTime(max(horizon), 'UTC') FROM probe_horizons)
COMMENT 'Every check of a service, from the horizon on if old checks are removed';

-- The rules of internal/domain/window. Probes give the counts and latencies, the rollup the probed hours and all that is older
-- than the window, and schedules the periods. They meet in one GROUP BY and no join, which each shard does for itself.
-- Times are milliseconds, and slots are numbered from 1970.
CREATE OR REPLACE VIEW windows_as_of DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    toUnixTimestamp64Milli({t:DateTime64(3, 'UTC')}) AS end_ms,
    assumeNotNull((SELECT toInt64(max(horizon)) FROM probe_horizons)) AS horizon_day,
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
WHERE NOT throwIf(horizon_day > 0 AND end_ms + 1 < (horizon_day + 30) * 86400000, concat(
    'checks before ', toString(toDate(horizon_day)), ' are no longer kept (retention.probe_days), so t must be ', toString(toDate(horizon_day + 30)), ' or later'))
COMMENT 'windows_as_of(t = ...): the columns of windows but kind, for each service with a probe or a schedule by t';
