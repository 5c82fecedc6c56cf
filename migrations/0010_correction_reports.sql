-- Mistakes that anyone may report. An accepted one becomes a row of correction_facts.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS correction_reports (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the step was taken' CODEC(Delta, T64, ZSTD(1)),
    id String COMMENT 'Id of the report' CODEC(ZSTD(1)),
    state LowCardinality(String) COMMENT 'OPEN, then ACCEPTED or DECLINED',
    message String COMMENT 'Private: what the reporter or the administrator wrote' CODEC(ZSTD(1)),
    remedy String COMMENT 'The change proposed or made, as JSON; null for none' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 8
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, id, state)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024
COMMENT 'Reports of mistakes, and the decision on each';
