-- The registries' records as they were published, and which steps of a statement nobody took by hand.
-- record_facts holds the descriptions of x402 lists: no view for analysts and no export may read it.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS record_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'From when the record stands' CODEC(Delta, T64, ZSTD(1)),
    source LowCardinality(String) COMMENT 'The registry',
    record_id String COMMENT 'The version of an MCP server or the name of a paid tool, as in listing_facts' CODEC(ZSTD(1)),
    claimed_at DateTime64(3, 'UTC') COMMENT 'The update time that the record gives itself' CODEC(Delta, T64, ZSTD(1)),
    read_at DateTime64(3, 'UTC') COMMENT 'When this installation first read it' CODEC(Delta, T64, ZSTD(1)),
    digest UInt64 COMMENT 'A hash of its content, without the counters and times that change by themselves',
    facets Array(LowCardinality(String)) COMMENT 'What x402 discovery filters by, each as name:value' CODEC(ZSTD(1)),
    body String COMMENT 'Private: the record as JSON, or empty if it was too large' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 64
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, source, record_id, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 128, min_compress_block_size = 32768, auto_statistics_types = ''
COMMENT 'Records of the MCP Registry and the x402 lists, whole';

ALTER TABLE statement_facts ADD COLUMN IF NOT EXISTS automated Bool DEFAULT state = 'UNDER_REVIEW'
COMMENT 'Whether a rule or a model took the step, and not a person';
