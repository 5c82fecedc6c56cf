-- Weekly reports, the change feed, and feedback.

-- +goose NO TRANSACTION
-- +goose Up

-- A revision is one row, so it is there whole or not at all.
CREATE TABLE IF NOT EXISTS weekly_reports (
    week String COMMENT 'The ISO week, such as 2026-W12',
    revision UInt32 COMMENT 'Counts from 1',
    published_at DateTime64(3, 'UTC') COMMENT 'When it was frozen',
    generation UInt64 COMMENT 'The newest generation at its cut-off',
    document String COMMENT 'The whole report, as a JSON object' CODEC(ZSTD(3)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived',
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first row under a key survives merges'
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (week, revision)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 16
COMMENT 'Every revision of every weekly report';

CREATE TABLE IF NOT EXISTS change_log (
    sequence UInt64 COMMENT 'Place in the feed, from 1, without gaps' CODEC(Delta, T64, ZSTD(1)),
    identity UInt64 COMMENT 'A hash of what makes it this change, so that it is logged once',
    generation UInt64 COMMENT 'The generation that already shows it' CODEC(ZSTD(1)),
    type LowCardinality(String) COMMENT 'What happened, as the API spells it',
    entity String COMMENT 'Id of the entity, or empty' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When it happened' CODEC(ZSTD(1)),
    subject String COMMENT 'The rule, index, document or type of fact that it concerns, or empty' CODEC(ZSTD(1)),
    detail String COMMENT 'The reason, label or sorts of change, or empty' CODEC(ZSTD(1)),
    score_before Nullable(Float64) COMMENT 'The score that the feed last gave' CODEC(ZSTD(1)),
    score_after Nullable(Float64) COMMENT 'The new score' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When it entered the feed' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first row under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX identities identity TYPE bloom_filter(0.001) GRANULARITY 1
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY sequence
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30
COMMENT 'The change feed';

CREATE TABLE IF NOT EXISTS change_checkpoint (
    watermark DateTime64(3, 'UTC') COMMENT 'The feed has the changes of every fact stored up to this time'
)
ENGINE = ReplacingMergeTree(watermark)
ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30
COMMENT 'Where the change feed goes on after a restart';

CREATE TABLE IF NOT EXISTS feedback_messages (
    at DateTime64(3, 'UTC') COMMENT 'When it was sent',
    id String COMMENT 'Id of the message',
    kind LowCardinality(String) COMMENT 'What it is about, or the outcome that it reports',
    entity String COMMENT 'Id of the entity, or empty',
    shown_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The moment of the result that its referral came with',
    message String COMMENT 'Private: what the caller wrote'
)
ENGINE = ReplacingMergeTree
ORDER BY (at, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Private: what callers tell us. No figure reads it';
