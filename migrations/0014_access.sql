-- API keys, and usage in aggregate.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS key_events (
    id String COMMENT 'The public part of the key',
    revoked Bool COMMENT 'False for the issue of the key, true for its revocation',
    at DateTime64(3, 'UTC') COMMENT 'When it happened',
    name String COMMENT 'What the key is for',
    scope LowCardinality(String) COMMENT 'read, ingest or admin',
    digest String COMMENT 'SHA-256 of the whole key, in hex. The key itself is never stored',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the event arrived'
)
ENGINE = ReplacingMergeTree
ORDER BY (id, revoked)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Each issue and revocation of an API key';

CREATE TABLE IF NOT EXISTS usage_counts (
    day Date COMMENT 'The UTC day',
    dimension LowCardinality(String) COMMENT 'OPERATION, ROUTE, FILTER, CLIENT, REFERRER or EMPTY_SEARCH',
    value String COMMENT 'What was counted' CODEC(ZSTD(1)),
    process String COMMENT 'A random name for one run of one API process' CODEC(ZSTD(1)),
    count UInt64 COMMENT 'That run''s total for the day so far, so that a repeated insert adds nothing'
)
ENGINE = ReplacingMergeTree(count)
PARTITION BY toYYYYMM(day)
ORDER BY (day, dimension, value, process)
TTL day + INTERVAL 400 DAY
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'How the API is used. It holds no address, key, URL or request body';
