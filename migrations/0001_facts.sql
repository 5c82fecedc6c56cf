-- Facts: append-only, keyed, and the only source of truth. Each table is ordered by a hash of the
-- entity's id, so that one entity's facts lie together and on one shard. SipHash, because strangers
-- choose ids and must not be able to aim at another's hash.
-- The long columns of listings and readings keep the default codec, which is quicker to read than ZSTD.
-- The small granules and blocks keep down what is read when a few entities are computed again.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS listing_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form',
    at DateTime64(3, 'UTC') COMMENT 'When the source said it' CODEC(Delta, T64, ZSTD(1)),
    source LowCardinality(String) COMMENT 'Who said it',
    record_id String COMMENT 'Tells apart the records that one source keeps of one entity',
    name String COMMENT 'Display name, or empty',
    description String COMMENT 'Description, or empty',
    search_text String COMMENT 'Text that feeds search and tags and is never shown',
    url String COMMENT 'Home page or endpoint, or empty',
    version String COMMENT 'Version, or empty',
    tags Array(String) COMMENT 'Tags in lower case',
    status LowCardinality(String) COMMENT 'active, deprecated, deleted, or empty if not stated',
    details String COMMENT 'What only this kind of source states, as a JSON object',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 64
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, source, record_id, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 128, min_compress_block_size = 8192, auto_statistics_types = ''
COMMENT 'What each source says of an entity';

-- By far the largest table, so it stores the time of arrival only once, as its version.
-- A finished week is merged into one part, which FINAL then reads without merging.
CREATE TABLE IF NOT EXISTS probe_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity LowCardinality(String) COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the check began' CODEC(Delta, T64, ZSTD(1)),
    location LowCardinality(String) COMMENT 'Where the check ran',
    passed Bool COMMENT 'The verdict' CODEC(ZSTD(1)),
    status Nullable(UInt16) COMMENT 'HTTP status; NULL without a response' CODEC(ZSTD(1)),
    latency_ms Nullable(UInt32) COMMENT 'Milliseconds to the response headers; NULL without a response' CODEC(T64, ZSTD(1)),
    method LowCardinality(String) COMMENT 'The check and its version',
    verb LowCardinality(String) COMMENT 'The HTTP method sent',
    reason LowCardinality(String) COMMENT 'Code of the outcome',
    protocols UInt8 COMMENT 'Payment protocols offered, as bits: 1 x402, 2 MPP, 4 L402' CODEC(ZSTD(1)),
    seniority Int64 DEFAULT -toUnixTimestamp64Milli(now64(3)) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    stored_at DateTime64(3, 'UTC') ALIAS fromUnixTimestamp64Milli(-seniority, 'UTC') COMMENT 'When the fact arrived',
    INDEX arrivals stored_at TYPE minmax GRANULARITY 64
)
ENGINE = ReplacingMergeTree(seniority)
PARTITION BY toMonday(at)
ORDER BY (entity_hash, at, location)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024, min_compress_block_size = 16384, auto_statistics_types = '',
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1
COMMENT 'Checks of services';

CREATE TABLE IF NOT EXISTS schedule_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the interval came into force' CODEC(Delta, T64, ZSTD(1)),
    check_interval LowCardinality(String) COMMENT 'hourly, daily, weekly, monthly or none',
    rule LowCardinality(String) COMMENT 'The rule that chose it',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 64
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 128, min_compress_block_size = 8192, auto_statistics_types = ''
COMMENT 'Changes of how often a service is checked';

-- Finished weeks are merged, as those of the probes are.
CREATE TABLE IF NOT EXISTS reading_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key',
    entity LowCardinality(String) COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the value held' CODEC(Delta, LZ4),
    signal LowCardinality(String) COMMENT 'Name of the signal',
    value Float64 COMMENT 'The value, in the unit of the signal',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 64
)
ENGINE = ReplacingMergeTree(seniority)
PARTITION BY toMonday(at)
ORDER BY (entity_hash, signal, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024, min_compress_block_size = 16384, auto_statistics_types = '',
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1
COMMENT 'Readings of the signals that scores are made from';

CREATE TABLE IF NOT EXISTS benchmark_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'Date of the result' CODEC(Delta, T64, ZSTD(1)),
    benchmark LowCardinality(String) COMMENT 'Name of the benchmark',
    source LowCardinality(String) COMMENT 'Who published the result',
    variant String COMMENT 'The setting that was run, such as a reasoning effort' CODEC(ZSTD(1)),
    score Float64 COMMENT 'The result; higher is better' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 8
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, benchmark, source, variant, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024
COMMENT 'Results on benchmarks';

CREATE TABLE IF NOT EXISTS alias_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the id became an alias' CODEC(Delta, T64, ZSTD(1)),
    target String COMMENT 'The id that it stands for; its own id ends the alias' CODEC(ZSTD(1)),
    reason String COMMENT 'Why, such as a rename' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 8
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024
COMMENT 'Ids that became another name of an entity';

CREATE TABLE IF NOT EXISTS correction_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key',
    entity String COMMENT 'Entity of the original fact',
    fact LowCardinality(String) COMMENT 'Type of the original: probe, reading and so on',
    at DateTime64(3, 'UTC') COMMENT 'Time of the original',
    key_parts Array(String) COMMENT 'The rest of the key of the original',
    retracted Bool COMMENT 'Whether the original is withdrawn rather than replaced',
    replacement String COMMENT 'The new values by column, as a JSON object',
    reason String COMMENT 'Why the original was wrong',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the correction was made',
    INDEX arrivals stored_at TYPE minmax GRANULARITY 1
)
ENGINE = MergeTree
ORDER BY (fact, entity_hash, at, key_parts, stored_at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Records that replace or retract a fact, which itself stays. The newest under a key counts, at every moment';
