-- What is derived for the present. The refresher writes a base, which has every entity, and then
-- generations that have only those computed again. A generation exists once its row is in `generations`.
-- A profile or score that is carried into the next base keeps its generation, so a reader that has it need not read it again.
-- A base is dropped within hours, so its parts are merged only when there are many.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS generations (
    number UInt64 COMMENT 'Rises with each generation: the microsecond at which it began' CODEC(Delta, T64, ZSTD(1)),
    base UInt64 COMMENT 'The base that it belongs to' CODEC(ZSTD(1)),
    origin UInt64 COMMENT 'The last base that carried nothing over' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'The moment for which its figures hold' CODEC(Delta, T64, ZSTD(1)),
    watermark DateTime64(3, 'UTC') COMMENT 'It includes every fact stored up to this time' CODEC(Delta, T64, ZSTD(1)),
    earliest_news Nullable(DateTime64(3, 'UTC')) COMMENT 'The earliest date of the facts that are new in it; NULL with none' CODEC(ZSTD(1)),
    history_until DateTime64(3, 'UTC') COMMENT 'recorded_scores is complete and current before this moment' CODEC(ZSTD(1)),
    build String COMMENT 'The build of Assay that wrote it. No other build goes on from it' CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree
ORDER BY number
TTL toDateTime(intDiv(number, 1000000)) + INTERVAL 90 DAY
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30, auto_statistics_types = ''
COMMENT 'The published generations of the derived tables';

CREATE TABLE IF NOT EXISTS derived_profiles (
    base UInt64 COMMENT 'The base that this row belongs to or amends',
    generation UInt64 COMMENT 'The generation that wrote the row; the newest published stands',
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key',
    entity String COMMENT 'Id of the entity',
    kind LowCardinality(String) COMMENT 'The kind, as the API spells it',
    absent Bool COMMENT 'The id has no fact in force any more',
    alias_of String COMMENT 'The entity that the id now stands for, or empty',
    aliases Array(String) COMMENT 'Ids that stand for this entity',
    name String COMMENT 'Display name',
    description String COMMENT 'Description, or empty',
    url String COMMENT 'Home page or endpoint, or empty',
    version String COMMENT 'Version, or empty',
    status LowCardinality(String) COMMENT 'active, deprecated or deleted',
    tags Array(String) COMMENT 'The union of the tags of its listings',
    provider String COMMENT 'Registrable domain or owner, or empty',
    sources Array(LowCardinality(String)) COMMENT 'The sources that list it, the first with the first say',
    first_seen_at DateTime64(3, 'UTC') COMMENT 'Date of its first fact',
    corrected Bool COMMENT 'Whether any of its facts has a correction',
    search_text String COMMENT 'What searches match beside the ids, name, description and tags; never shown',
    traits String COMMENT 'Terms, links, tasks and the like, as a JSON object'
)
ENGINE = ReplacingMergeTree
PARTITION BY base
ORDER BY (generation, entity_hash)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30, auto_statistics_types = '', min_parts_to_merge_at_once = 12
COMMENT 'What each entity is, merged from its listings';

CREATE TABLE IF NOT EXISTS derived_windows (
    base UInt64 COMMENT 'The base that this row belongs to or amends',
    generation UInt64 COMMENT 'The generation that wrote the row; the newest published stands',
    entity_hash UInt64 COMMENT 'Sort and sharding key',
    began_at Nullable(DateTime64(3, 'UTC')) COMMENT 'First probe or schedule; NULL with neither',
    last_checked_at Nullable(DateTime64(3, 'UTC')) COMMENT 'Last probe',
    health LowCardinality(String) COMMENT 'PASSING, FAILING, STALE or UNCHECKED',
    passed UInt32 COMMENT 'Probes that passed',
    failed UInt32 COMMENT 'Probes that failed',
    expected Nullable(UInt32) COMMENT 'Slots in which a probe was due; NULL with no schedule',
    missed Nullable(UInt32) COMMENT 'Those slots that had no probe',
    pass_rate Nullable(Float64) COMMENT 'Passed over all probes, 0 to 1',
    pass_rate_lower_bound Nullable(Float64) COMMENT 'Wilson lower bound of the pass rate at z = 1.96',
    latency_p50_ms Nullable(UInt32) COMMENT 'Median latency in milliseconds',
    latency_p95_ms Nullable(UInt32) COMMENT '95th percentile of latency in milliseconds',
    check_interval LowCardinality(String) COMMENT 'The interval in force, or empty with no schedule',
    rule LowCardinality(String) COMMENT 'The rule that chose it',
    challenge_protocols UInt8 COMMENT 'Payment protocols of the newest challenge in the window, as bits',
    valid_challenge_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The newest challenge in the window that passed; a probed price was seen as late as this'
)
ENGINE = ReplacingMergeTree
PARTITION BY base
ORDER BY (generation, entity_hash)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30, auto_statistics_types = '', min_parts_to_merge_at_once = 12
COMMENT 'The 30-day window of each service';

CREATE TABLE IF NOT EXISTS derived_scores (
    base UInt64 COMMENT 'The base that this row belongs to or amends',
    generation UInt64 COMMENT 'The generation that wrote the row; the newest published stands',
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key',
    entity String COMMENT 'Id of the entity',
    score Nullable(Float64) COMMENT '0 to 100; NULL when no pillar is rated',
    adoption Nullable(Float64) COMMENT 'The adoption pillar, 0 to 100; NULL when unrated',
    quality Nullable(Float64) COMMENT 'The quality pillar, 0 to 100; NULL when unrated',
    momentum Nullable(Float64) COMMENT 'The momentum pillar, 0 to 100; NULL when unrated',
    community Nullable(Float64) COMMENT 'The community pillar, 0 to 100; NULL when unrated',
    efficiency Nullable(Float64) COMMENT 'The efficiency pillar, 0 to 100; NULL when unrated or not a pillar of the kind',
    part_names String COMMENT 'For each contribution its pillar, a space and its signal, with commas between',
    part_numbers String COMMENT 'For each, four Float64: the millisecond at which its input was read, the input, the value 7 days before or NaN, and the contribution',
    flag_rules Array(LowCardinality(String)) COMMENT 'The rules that flag it',
    flag_reasons Array(String) COMMENT 'For each flag, the reason in words',
    score_day_before Nullable(Float64) COMMENT 'The score 24 hours earlier',
    ranked_day_before Bool COMMENT 'Whether it was active 24 hours earlier',
    score_week_before Nullable(Float64) COMMENT 'The score 7 days earlier',
    ranked_week_before Bool COMMENT 'Whether it was active 7 days earlier'
)
ENGINE = ReplacingMergeTree
PARTITION BY base
ORDER BY (generation, entity_hash)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30, auto_statistics_types = '', min_parts_to_merge_at_once = 12
COMMENT 'The score of each application and model, with all that explains it. Ranks follow from it and the status';

CREATE TABLE IF NOT EXISTS recorded_scores (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key',
    entity String COMMENT 'Id of the entity',
    kind LowCardinality(String) COMMENT 'The kind, as the API spells it',
    at DateTime('UTC') COMMENT 'The full hour for which the score holds',
    method_version LowCardinality(String) COMMENT 'The rules that were used',
    score Float64 COMMENT '0 to 100; an unrated entity has no row',
    rank Nullable(UInt32) COMMENT 'Place within the kind, from 1; NULL when deprecated',
    adoption Nullable(Float64) COMMENT 'The adoption pillar, 0 to 100; NULL when unrated',
    quality Nullable(Float64) COMMENT 'The quality pillar, 0 to 100; NULL when unrated',
    momentum Nullable(Float64) COMMENT 'The momentum pillar, 0 to 100; NULL when unrated',
    community Nullable(Float64) COMMENT 'The community pillar, 0 to 100; NULL when unrated',
    efficiency Nullable(Float64) COMMENT 'The efficiency pillar, 0 to 100; NULL when unrated or not a pillar of the kind',
    flag_rules Array(LowCardinality(String)) COMMENT 'The rules that flagged it'
)
ENGINE = ReplacingMergeTree
PARTITION BY toYYYYMMDD(at)
ORDER BY (entity_hash, at)
TTL at + INTERVAL 35 DAY DELETE WHERE toHour(at) != 0
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Score history: every hour for 35 days, then every midnight. A late fact has the days from its date on written again';
