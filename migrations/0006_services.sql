-- Payment terms and the standing of services in the x402 lists. Both are stored only when they differ.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS terms_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the service' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'Time of the probe that first saw these terms' CODEC(Delta, T64, ZSTD(1)),
    x402_version UInt8 COMMENT 'Version of x402; 0 if not stated',
    offers String COMMENT 'The offers in normal form, as a JSON array' CODEC(ZSTD(1)),
    changes Array(LowCardinality(String)) COMMENT 'How they differ from those before, by terms-diff/1; empty for the first',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 64
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 128, min_compress_block_size = 8192, auto_statistics_types = ''
COMMENT 'What valid payment challenges asked for';

CREATE TABLE IF NOT EXISTS presence_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the service' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the list was read' CODEC(Delta, T64, ZSTD(1)),
    source LowCardinality(String) COMMENT 'The list',
    last_seen_at Nullable(DateTime64(3, 'UTC')) COMMENT 'Set once a complete pass has not found the service; NULL while it is there' CODEC(ZSTD(1)),
    calls Nullable(UInt32) COMMENT 'Calls in 30 days as the list counts them; NULL if it does not' CODEC(ZSTD(1)),
    payers Nullable(UInt32) COMMENT 'Payers in 30 days as the list counts them; NULL if it does not' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 64
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, source, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 128, min_compress_block_size = 8192, auto_statistics_types = ''
COMMENT 'Services entering and leaving the x402 lists, and changes of their usage';

-- Working state, which no figure reads: it lets a pass that took several runs tell at its end what it did not find.
CREATE TABLE IF NOT EXISTS list_sightings (
    entity_hash UInt64 COMMENT 'Sort and sharding key',
    source LowCardinality(String) COMMENT 'The list',
    seen_at DateTime64(3, 'UTC') COMMENT 'When the list last had the service' CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(seen_at)
ORDER BY (source, entity_hash)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30
COMMENT 'When each list last had each service';

CREATE VIEW IF NOT EXISTS payment_terms DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, x402_version, changes,
    CAST(arrayMap(o -> (o.scheme, o.network, o.asset, toUInt256OrNull(o.amount), o.payTo),
        JSONExtract(t.offers, 'Array(Tuple(scheme String, network String, asset String, amount String, payTo String))')),
        'Array(Tuple(scheme String, network String, asset String, amount Nullable(UInt256), pay_to String))') AS offers
FROM terms_facts AS t FINAL
COMMENT 'The first payment terms seen of each service, and every change';

CREATE VIEW IF NOT EXISTS registry_usage DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, source, toBool(last_seen_at IS NULL) AS in_list, calls, payers FROM presence_facts FINAL
COMMENT 'Every change of the standing and 30-day usage of a service in an x402 list';

CREATE VIEW IF NOT EXISTS source_runs DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT source, started_at, updated_at, outcome, problem, records_read, records_stored, records_set_aside FROM source_run_log FINAL
COMMENT 'Every run of a source';
