-- What analysts query. The views run with their definer's rights, so the analyst needs none on the tables.
-- Their names and columns are a promise. None may show keys, feedback, page text or search_text.

-- +goose NO TRANSACTION
-- +goose Up

CREATE VIEW IF NOT EXISTS current_generation AS
SELECT number, base, at, watermark FROM generations ORDER BY number DESC LIMIT 1
COMMENT 'The newest published generation';

CREATE VIEW IF NOT EXISTS current_profiles AS
SELECT * FROM (
    SELECT entity_hash, * FROM derived_profiles
    WHERE base = (SELECT any(base) FROM current_generation) AND generation <= (SELECT any(number) FROM current_generation)
    ORDER BY generation DESC LIMIT 1 BY entity_hash
)
WHERE NOT absent AND alias_of = '' AND status != 'deleted'
COMMENT 'The row in derived_profiles of each entity that is shown now';

CREATE VIEW IF NOT EXISTS current_windows AS
SELECT * FROM derived_windows
WHERE base = (SELECT any(base) FROM current_generation) AND generation <= (SELECT any(number) FROM current_generation)
ORDER BY generation DESC LIMIT 1 BY entity_hash
COMMENT 'The newest row in derived_windows of each service, which may be newer than its profile';

CREATE VIEW IF NOT EXISTS current_scores AS
SELECT entity_hash, * FROM derived_scores
WHERE base = (SELECT any(base) FROM current_generation) AND generation <= (SELECT any(number) FROM current_generation)
ORDER BY generation DESC LIMIT 1 BY entity_hash
COMMENT 'The newest row in derived_scores of each entity, once even if its insert was repeated';

CREATE VIEW IF NOT EXISTS entities (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'APPLICATION, FOUNDATION_MODEL, MCP_SERVER, X402_SERVICE or API_SERVICE',
    name String COMMENT 'Display name, from its publisher',
    description Nullable(String) COMMENT 'Description, from its publisher',
    url Nullable(String) COMMENT 'Home page or endpoint',
    version Nullable(String) COMMENT 'Version',
    status String COMMENT 'ACTIVE or DEPRECATED',
    tags Array(String) COMMENT 'Tags in lower case',
    provider Nullable(String) COMMENT 'Registrable domain or owner',
    sources Array(String) COMMENT 'The sources that list it',
    aliases Array(String) COMMENT 'Other ids that stand for it',
    first_seen_at DateTime64(3, 'UTC') COMMENT 'Date of its first fact',
    corrected Bool COMMENT 'Whether any of its facts has a correction'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, kind, name, nullIf(description, '') AS description, nullIf(url, '') AS url, nullIf(version, '') AS version,
    upper(status) AS status, tags, nullIf(provider, '') AS provider, sources, aliases, first_seen_at, corrected
FROM current_profiles
COMMENT 'Every entity that the API shows now';

CREATE VIEW IF NOT EXISTS scores (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'APPLICATION or FOUNDATION_MODEL',
    name String COMMENT 'Display name',
    score Nullable(Float64) COMMENT '0 to 100; NULL when no pillar is rated',
    rank Nullable(UInt32) COMMENT 'Place within the kind, from 1; NULL when unrated or deprecated',
    adoption Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    quality Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    momentum Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    community Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    efficiency Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    flag_rules Array(String) COMMENT 'The manipulation rules that flag it'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT p.entity AS entity, kind, name, score,
    if(score IS NULL OR status != 'active', NULL,
        row_number() OVER (PARTITION BY kind, status ORDER BY score DESC NULLS LAST, p.entity)) AS rank,
    adoption, quality, momentum, community, efficiency, flag_rules
FROM current_scores AS s JOIN current_profiles AS p USING (base, generation, entity_hash)
COMMENT 'The current score, rank and pillars of each application and model';

CREATE VIEW IF NOT EXISTS score_contributions (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'APPLICATION or FOUNDATION_MODEL',
    pillar String COMMENT 'The pillar',
    signal String COMMENT 'Name of the signal',
    observed_at DateTime64(3, 'UTC') COMMENT 'When the input was read',
    input Float64 COMMENT 'The value of the signal',
    baseline Nullable(Float64) COMMENT 'For momentum, the value 7 days before',
    value Float64 COMMENT 'The contribution, 0 to 100'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH n -> reinterpretAsFloat64(substring(part_numbers, (place - 1) * 32 + n * 8 + 1, 8)) AS part_number
SELECT entity, kind, splitByChar(' ', name)[1] AS pillar, splitByChar(' ', name)[2] AS signal, fromUnixTimestamp64Milli(toInt64(part_number(0)), 'UTC') AS observed_at,
    part_number(1) AS input, if(isNaN(part_number(2)), NULL, part_number(2)) AS baseline, part_number(3) AS value
FROM (
    SELECT p.entity AS entity, kind, splitByChar(',', part_names) AS names, part_numbers
    FROM current_scores AS s JOIN current_profiles AS p USING (base, generation, entity_hash) WHERE part_names != ''
)
ARRAY JOIN names AS name, arrayEnumerate(names) AS place
COMMENT 'What each signal adds to each pillar now. A pillar is the mean of its contributions';

CREATE VIEW IF NOT EXISTS score_history (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'APPLICATION or FOUNDATION_MODEL',
    at DateTime('UTC') COMMENT 'The full hour for which the score holds',
    method_version String COMMENT 'The rules that were used',
    score Float64 COMMENT '0 to 100; an unrated entity has no row',
    rank Nullable(UInt32) COMMENT 'Place within the kind, from 1; NULL when unrated or deprecated',
    adoption Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    quality Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    momentum Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    community Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    efficiency Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    flag_rules Array(String) COMMENT 'The manipulation rules that flag it'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, kind, at, method_version, score, rank, adoption, quality, momentum, community, efficiency, flag_rules
FROM recorded_scores FINAL
COMMENT 'Scores and ranks for every hour of the last 35 days, and every midnight before';

CREATE VIEW IF NOT EXISTS scores_as_of DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT * FROM score_history
WHERE at = (SELECT max(at) FROM recorded_scores WHERE at <= {t:DateTime64(3, 'UTC')} AND at >= toStartOfDay({t:DateTime64(3, 'UTC')}))
COMMENT 'scores_as_of(t = ...): the rows of score_history for the last recorded hour at or before t';

CREATE VIEW IF NOT EXISTS windows (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'MCP_SERVER, X402_SERVICE or API_SERVICE',
    health String COMMENT 'PASSING, FAILING, STALE or UNCHECKED',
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

CREATE VIEW IF NOT EXISTS prices (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'MCP_SERVER, X402_SERVICE or API_SERVICE',
    amount String COMMENT 'An exact decimal',
    unit String COMMENT 'The unit of its publisher',
    per String COMMENT 'What the amount buys, such as a call',
    usd Nullable(Float64) COMMENT 'US dollars; NULL for an unknown asset',
    source String COMMENT 'PROBE, REGISTRY or OPERATOR',
    checked_at Nullable(DateTime64(3, 'UTC')) COMMENT 'When it was last seen',
    networks Array(String) COMMENT 'The networks of all its offers'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH JSONExtractRaw(traits, 'service', 'price') AS price, parseDateTime64BestEffortOrNull(JSONExtractString(price, 'checkedAt'), 3, 'UTC') AS stated_at
SELECT entity, kind, JSONExtractString(price, 'amount') AS amount, JSONExtractString(price, 'unit') AS unit, JSONExtractString(price, 'per') AS per,
    toFloat64OrNull(JSONExtractRaw(price, 'usd')) AS usd, JSONExtractString(price, 'source') AS source,
    if(source = 'PROBE' AND valid_challenge_at > stated_at, valid_challenge_at, stated_at) AS checked_at,
    JSONExtract(traits, 'service', 'networks', 'Array(String)') AS networks
FROM current_profiles AS p JOIN current_windows AS w USING (entity_hash) WHERE price != ''
COMMENT 'The current price of each service that has one: its cheapest mainnet offer';

CREATE VIEW IF NOT EXISTS offers (
    entity String COMMENT 'Id of the entity',
    source String COMMENT 'The list, or probe',
    at DateTime64(3, 'UTC') COMMENT 'Since when the source has stated it',
    scheme String COMMENT 'The payment scheme',
    network String COMMENT 'CAIP-2 id, where the network is known',
    asset String COMMENT 'Address of the token',
    amount Nullable(UInt256) COMMENT 'In the smallest unit of the token',
    pay_to String COMMENT 'Address of the recipient'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, source, at, offer.scheme AS scheme, offer.network AS network, offer.asset AS asset, toUInt256OrNull(offer.amount) AS amount, offer.payTo AS pay_to
FROM (
    SELECT entity, CAST(source, 'String') AS source, at, JSONExtractRaw(details, 'paid', 'offers') AS stated
    FROM listings_in_force WHERE startsWith(entity, 'x402:') AND at <= (SELECT any(at) FROM current_generation) ORDER BY at DESC LIMIT 1 BY entity_hash, source
    UNION ALL
    SELECT entity, 'probe', at, offers FROM terms_facts FINAL WHERE at <= (SELECT any(at) FROM current_generation) ORDER BY at DESC LIMIT 1 BY entity_hash
)
ARRAY JOIN JSONExtract(stated, 'Array(Tuple(scheme String, network String, asset String, amount String, payTo String))') AS offer
COMMENT 'The newest offers of each paid service, as each list states them and as our probes saw them';

CREATE VIEW IF NOT EXISTS probes (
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
COMMENT 'Every check of a service';

CREATE VIEW IF NOT EXISTS schedules (
    entity String COMMENT 'Id of the entity',
    at DateTime64(3, 'UTC') COMMENT 'When the interval came into force',
    check_interval String COMMENT 'hourly, daily, weekly, monthly or none',
    rule String COMMENT 'The rule that chose it',
    stored_at DateTime64(6, 'UTC') COMMENT 'When the fact, or its correction, arrived',
    corrected Bool COMMENT 'Whether a correction replaced the original'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, check_interval, rule, stored_at, corrected FROM schedules_in_force
COMMENT 'Every change of a check interval';

CREATE VIEW IF NOT EXISTS readings (
    entity String COMMENT 'Id under which the fact was stored; see entities.aliases',
    at DateTime64(3, 'UTC') COMMENT 'When the value held',
    signal LowCardinality(String) COMMENT 'Name of the signal',
    value Float64 COMMENT 'In the unit of the signal',
    stored_at DateTime64(6, 'UTC') COMMENT 'When the fact, or its correction, arrived',
    corrected Bool COMMENT 'Whether a correction replaced the original'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, signal, value, stored_at, corrected FROM readings_in_force
COMMENT 'Every reading of a signal';

CREATE VIEW IF NOT EXISTS benchmark_results (
    entity String COMMENT 'Id under which the fact was stored; see entities.aliases',
    at DateTime64(3, 'UTC') COMMENT 'Date of the result',
    benchmark String COMMENT 'Name of the benchmark',
    source String COMMENT 'Who published it',
    variant String COMMENT 'The setting that was run',
    score Float64 COMMENT 'The result; higher is better',
    stored_at DateTime64(6, 'UTC') COMMENT 'When the fact, or its correction, arrived',
    corrected Bool COMMENT 'Whether a correction replaced the original'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, benchmark, source, variant, score, stored_at, corrected FROM benchmarks_in_force
COMMENT 'Every result on a benchmark';

CREATE VIEW IF NOT EXISTS evidence (
    entity String COMMENT 'Id under which the fact was stored; see entities.aliases',
    at DateTime64(3, 'UTC') COMMENT 'When it was observed',
    type String COMMENT 'What the record shows; no type implies another',
    origin String COMMENT 'discovery, check, fixture or external',
    source String COMMENT 'Who supplied it',
    record_id String COMMENT 'Tells apart the records of one source',
    source_url String COMMENT 'Where it was published, or empty',
    version String COMMENT 'The version that it was made for, or empty',
    endpoint String COMMENT 'The endpoint that it was made for, or empty',
    task String COMMENT 'Id of the task, or empty',
    details String COMMENT 'What the type needs, as a JSON object',
    stored_at DateTime64(6, 'UTC') COMMENT 'When the fact, or its correction, arrived',
    corrected Bool COMMENT 'Whether a correction replaced the original'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, type, origin, source, record_id, source_url, version, endpoint, task, details, stored_at, corrected FROM evidence_in_force
COMMENT 'The evidence ledger';

CREATE VIEW IF NOT EXISTS document_changes (
    entity String COMMENT 'Id of the entity',
    at DateTime64(3, 'UTC') COMMENT 'When it was found',
    url String COMMENT 'The document',
    label String COMMENT 'What the change is about',
    labelled_by String COMMENT 'The version of the rules, the name of a model, or review',
    lines_added UInt32 COMMENT 'Lines that came',
    lines_removed UInt32 COMMENT 'Lines that went'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, url, label, labelled_by, lines_added, lines_removed FROM documents_in_force WHERE outcome = 'CHANGED'
COMMENT 'Changes to the documents of reviewed listings, without their text';

CREATE VIEW IF NOT EXISTS index_members (
    index_id String COMMENT 'The index, such as FM-50',
    at DateTime64(3, 'UTC') COMMENT 'The rebalance',
    entity String COMMENT 'Id of the entity',
    score Float64 COMMENT 'Its score then'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT index_id, at, entity, score FROM index_rebalances FINAL ARRAY JOIN members AS entity, scores AS score
COMMENT 'The members of each index from each weekly rebalance on';

CREATE VIEW IF NOT EXISTS changes (
    sequence UInt64 COMMENT 'Place in the feed, which is also its cursor',
    type String COMMENT 'What happened, as the API spells it',
    entity Nullable(String) COMMENT 'Id of the entity',
    at DateTime64(3, 'UTC') COMMENT 'When it happened',
    subject Nullable(String) COMMENT 'The rule, index, document or type of fact that it concerns',
    detail Nullable(String) COMMENT 'The reason, label or sorts of change',
    score_before Nullable(Float64) COMMENT 'The score that the feed last gave',
    score_after Nullable(Float64) COMMENT 'The new score',
    recorded_at DateTime64(6, 'UTC') COMMENT 'When it entered the feed'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT sequence, type, nullIf(entity, '') AS entity, at, nullIf(subject, '') AS subject, nullIf(detail, '') AS detail, score_before, score_after, stored_at AS recorded_at
FROM change_log FINAL
COMMENT 'The change feed';

CREATE VIEW IF NOT EXISTS report_figures (
    week String COMMENT 'The ISO week, such as 2026-W12',
    revision UInt32 COMMENT 'Counts from 1',
    section String COMMENT 'The part of the report',
    key String COMMENT 'The kind, provider, entity or label that the figure is about',
    metric String COMMENT 'What is measured',
    value Nullable(Float64) COMMENT 'The figure; NULL when unknown',
    denominator Nullable(Float64) COMMENT 'What it is out of',
    previous Nullable(Float64) COMMENT 'The same figure a week before'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT week, revision, figure.section AS section, figure.key AS key, figure.metric AS metric,
    figure.value AS value, figure.denominator AS denominator, figure.previous AS previous
FROM weekly_reports FINAL
ARRAY JOIN JSONExtract(document, 'figures',
    'Array(Tuple(section String, key String, metric String, value Nullable(Float64), denominator Nullable(Float64), previous Nullable(Float64)))') AS figure
COMMENT 'The figures of every revision of every weekly report';

ALTER TABLE payment_terms
    COMMENT COLUMN entity 'Id of the service',
    COMMENT COLUMN at 'Time of the probe that first saw these terms',
    COMMENT COLUMN x402_version 'Version of x402; 0 if not stated',
    COMMENT COLUMN changes 'How they differ from those before; empty for the first',
    COMMENT COLUMN offers 'The offers, with amounts in the smallest unit of the token';

ALTER TABLE registry_usage
    COMMENT COLUMN entity 'Id of the service',
    COMMENT COLUMN at 'When the list was read',
    COMMENT COLUMN source 'The list',
    COMMENT COLUMN in_list 'False once a complete pass has not found the service',
    COMMENT COLUMN calls 'Calls in 30 days as the list counts them; NULL if it does not',
    COMMENT COLUMN payers 'Payers in 30 days as the list counts them; NULL if it does not';

ALTER TABLE source_runs
    COMMENT COLUMN source 'Name of the source',
    COMMENT COLUMN started_at 'When the run began',
    COMMENT COLUMN updated_at 'When it last stored a page, or ended',
    COMMENT COLUMN outcome 'RUNNING, COMPLETE, PARTIAL, INCOMPLETE, THROTTLED, FAILED or NOT_CONFIGURED',
    COMMENT COLUMN problem 'What went wrong, or empty',
    COMMENT COLUMN records_read 'Records that the upstream sent',
    COMMENT COLUMN records_stored 'Facts that were stored',
    COMMENT COLUMN records_set_aside 'Records that were of no use';
