-- The operator's own task rules and products. They are facts, so that every process derives the same tasks,
-- with or without the configuration file, and a past moment is seen under the rules of its time.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS editorial_facts (
    at DateTime64(3, 'UTC') COMMENT 'When the settings came into force',
    settings String COMMENT 'The task rules and owned products, as a JSON object',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived'
)
ENGINE = MergeTree
ORDER BY (at, stored_at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Each version of the settings of the operator that bear on tasks. The newest at or before a moment counts';
