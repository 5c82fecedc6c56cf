-- When undated content was first imported, and corrections that add a fact.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS import_dates (
    kind LowCardinality(String) COMMENT 'The import kind',
    digest String COMMENT 'A hash of what the file says, however it was saved',
    at DateTime64(3, 'UTC') COMMENT 'The time that its rows were given',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived',
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first row under a key survives merges'
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (kind, digest)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'The date of each imported file that has no times of its own, which a copy of it gets too';

ALTER TABLE correction_facts ADD COLUMN IF NOT EXISTS superseded String
COMMENT 'If the correction added its fact: the values shown until then, as a JSON object. Otherwise empty';
