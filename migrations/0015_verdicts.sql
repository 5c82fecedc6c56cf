-- Health without a verdict, the network of a price, and the offers of each paid tool at one URL.

-- +goose NO TRANSACTION
-- +goose Up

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
