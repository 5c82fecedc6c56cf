-- Health without a verdict, the network of a price, and the offers of each paid tool at one URL.

-- +goose NO TRANSACTION
-- +goose Up

-- The rules of internal/window. Probes give the counts and latencies, the rollup the probed hours and all that is older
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
    multiIf(startsWith(last_rule, 'no-verdict:'), 'NO_VERDICT', last_checked_at IS NULL, 'UNCHECKED', last_checked_at < fresh_from, 'STALE', last_code % 2 = 1, 'FAILING', 'PASSING') AS health,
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
            max(last_interval) AS check_interval, max(rule_in_force) AS last_rule, groupArrayArray(scheduled) AS periods
        FROM (
            -- last has the time in its high bits, so that a maximum finds the newest. 0 is none.
            SELECT
                entity_hash, '' AS id, toUnixTimestamp64Milli(min(at)) AS first_ms, max(toUnixTimestamp64Milli(at) * 2 + NOT passed) AS last,
                sum(passed) AS ok, toUInt64(count() - ok) AS not_ok, if(count(latency_ms) = 0, [], quantilesExact(0.5, 0.95)(latency_ms)) AS ranked,
                emptyArrayInt64() AS probed_days, '' AS last_interval, '' AS rule_in_force, CAST([], 'Array(Tuple(UInt32, Int64, Int64))') AS scheduled
            FROM probes_in_force
            WHERE at > {t:DateTime64(3, 'UTC')} - INTERVAL 30 DAY AND at <= {t:DateTime64(3, 'UTC')}
            GROUP BY entity_hash
            UNION ALL
            -- A monthly slot that ends in the window began less than 62 days before its end.
            SELECT
                entity_hash, entity, toUnixTimestamp64Milli(first_at), if(last_at > {t:DateTime64(3, 'UTC')}, 0, toUnixTimestamp64Milli(last_at) * 2 + NOT last_passed),
                0, 0, [], if(last_at >= {t:DateTime64(3, 'UTC')} - INTERVAL 62 DAY, days, []), '', '', []
            FROM probe_weeks AS w FINAL
            WHERE w.probes > 0 AND first_at <= {t:DateTime64(3, 'UTC')}
            UNION ALL
            -- Each unbroken run of one interval is a period: its hours, its first whole slot in the window, and the slot after its last.
            -- The interval 'none' has a slot that never ends.
            SELECT
                entity_hash, id, runs[1].1, 0, 0, 0, [], [], newest, newest_rule,
                arrayFilter(period -> period.3 > period.2, arrayMap((run, until_ms) -> (
                    run.2, greatest(slot(run.2, intDiv(run.1 - 1, 3600000)) + 1, slot(run.2, intDiv(end_ms, 3600000) - 30 * 24)),
                    slot(run.2, intDiv(until_ms, 3600000))), runs, arrayShiftLeft(runs.1, 1, end_ms)))
            FROM (
                SELECT
                    entity_hash, any(entity) AS id, argMax(CAST(check_interval, 'String'), at) AS newest, argMax(CAST(rule, 'String'), at) AS newest_rule,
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

CREATE OR REPLACE VIEW windows (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'MCP_SERVER, X402_SERVICE or API_SERVICE',
    health String COMMENT 'PASSING, FAILING, STALE, UNCHECKED or NO_VERDICT',
    began_at Nullable(DateTime64(3, 'UTC')) COMMENT 'First probe or schedule',
    last_checked_at Nullable(DateTime64(3, 'UTC')) COMMENT 'Last probe',
    passed UInt32 COMMENT 'Probes that passed',
    failed UInt32 COMMENT 'Probes that failed',
    expected Nullable(UInt32) COMMENT 'Slots in which a probe was due; NULL with no schedule',
    missed Nullable(UInt32) COMMENT 'Those slots that had no probe',
    pass_rate Nullable(Float64) COMMENT 'Passed over all probes, 0 to 1',
    pass_rate_lower_bound Nullable(Float64) COMMENT 'Wilson lower bound of the pass rate at z = 1.96',
    latency_p50_ms Nullable(UInt32) COMMENT 'Median latency in milliseconds',
    latency_p95_ms Nullable(UInt32) COMMENT '95th percentile of latency in milliseconds'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT p.entity AS entity, kind, health, began_at, last_checked_at, passed, failed, expected, missed,
    pass_rate, pass_rate_lower_bound, latency_p50_ms, latency_p95_ms
FROM current_windows AS w JOIN current_profiles AS p USING (entity_hash)
WHERE kind NOT IN ('APPLICATION', 'FOUNDATION_MODEL')
COMMENT 'The current 30-day window of each service';

CREATE OR REPLACE VIEW prices (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'MCP_SERVER, X402_SERVICE or API_SERVICE',
    amount String COMMENT 'An exact decimal',
    unit String COMMENT 'The unit of its publisher',
    per String COMMENT 'What the amount buys, such as a call',
    usd Nullable(Float64) COMMENT 'US dollars; NULL for an unknown asset',
    source String COMMENT 'PROBE, REGISTRY or OPERATOR',
    checked_at Nullable(DateTime64(3, 'UTC')) COMMENT 'When it was last seen',
    networks Array(String) COMMENT 'The networks of all its offers',
    network Nullable(String) COMMENT 'The network of this price; NULL for one that the operator states'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH JSONExtractRaw(traits, 'service', 'price') AS price, parseDateTime64BestEffortOrNull(JSONExtractString(price, 'checkedAt'), 3, 'UTC') AS stated_at
SELECT entity, kind, JSONExtractString(price, 'amount') AS amount, JSONExtractString(price, 'unit') AS unit, JSONExtractString(price, 'per') AS per,
    toFloat64OrNull(JSONExtractRaw(price, 'usd')) AS usd, JSONExtractString(price, 'source') AS source,
    if(source = 'PROBE' AND valid_challenge_at > stated_at, valid_challenge_at, stated_at) AS checked_at,
    JSONExtract(traits, 'service', 'networks', 'Array(String)') AS networks, nullIf(JSONExtractString(price, 'network'), '') AS network
FROM current_profiles AS p JOIN current_windows AS w USING (entity_hash) WHERE price != ''
COMMENT 'The current price of each service that has one: its cheapest mainnet offer';

CREATE OR REPLACE VIEW offers (
    entity String COMMENT 'Id of the entity',
    source String COMMENT 'The list, or probe',
    at DateTime64(3, 'UTC') COMMENT 'Since when the source has stated it',
    scheme String COMMENT 'The payment scheme',
    network String COMMENT 'CAIP-2 id, where the network is known',
    asset String COMMENT 'Address of the token',
    amount Nullable(UInt256) COMMENT 'In the smallest unit of the token',
    pay_to String COMMENT 'Address of the recipient; empty if it differs on every request',
    tool Nullable(String) COMMENT 'The paid MCP tool that the offer is for'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, source, at, offer.scheme AS scheme, offer.network AS network, offer.asset AS asset, toUInt256OrNull(offer.amount) AS amount, offer.payTo AS pay_to,
    nullIf(offer.tool, '') AS tool
FROM (
    SELECT entity, CAST(source, 'String') AS source, at, JSONExtractRaw(details, 'paid', 'offers') AS stated
    FROM listings_in_force WHERE startsWith(entity, 'x402:') AND at <= (SELECT any(at) FROM current_generation) ORDER BY at DESC LIMIT 1 BY entity_hash, source, record_id
    UNION ALL
    SELECT entity, 'probe', at, offers FROM terms_facts FINAL WHERE at <= (SELECT any(at) FROM current_generation) ORDER BY at DESC LIMIT 1 BY entity_hash
)
ARRAY JOIN JSONExtract(stated, 'Array(Tuple(scheme String, network String, asset String, amount String, payTo String, tool String))') AS offer
COMMENT 'The newest offers of each paid service, as each list states them and as our probes saw them';
