-- What each alert has told, and the outbox of its notices.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS alert_states (
    alert String COMMENT 'Name of the alert',
    revision UInt64 COMMENT 'Counts from 1; the highest stands',
    state String COMMENT 'Its place in the feed, its waiting events and what it has told, as a JSON object' CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(revision)
ORDER BY alert
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30
COMMENT 'Where each alert goes on after a restart';

CREATE TABLE IF NOT EXISTS alert_outbox (
    created_at DateTime64(3, 'UTC') COMMENT 'When the notice was made',
    notice String COMMENT 'Id of the notice, which is its webhook-id',
    alert String COMMENT 'Name of the alert',
    target LowCardinality(String) COMMENT 'WEBHOOK, SLACK, ALERTMANAGER or SHOUTRRR',
    body String COMMENT 'The notice, as a JSON object' CODEC(ZSTD(1)),
    status LowCardinality(String) COMMENT 'PENDING, DELIVERED, FAILED or DROPPED',
    attempts UInt32 COMMENT 'How often it was tried',
    last_attempt_at Nullable(DateTime64(3, 'UTC')) COMMENT 'When it was last tried',
    next_attempt_at Nullable(DateTime64(3, 'UTC')) COMMENT 'When it is tried again',
    outcome String COMMENT 'What the target last answered, or why it was given up',
    revision UInt64 MATERIALIZED if(status = 'PENDING', attempts, 4294967296) COMMENT 'Rises with each attempt, and is highest once it has ended',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived'
)
ENGINE = ReplacingMergeTree(revision)
ORDER BY (created_at, notice, target)
TTL toDateTime(stored_at) + INTERVAL 90 DAY
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30
COMMENT 'Each notice for each of its targets, for 90 days';

CREATE VIEW IF NOT EXISTS deliveries (
    created_at DateTime64(3, 'UTC') COMMENT 'When the notice was made',
    notice String COMMENT 'Id of the notice, which is its webhook-id',
    alert String COMMENT 'Name of the alert',
    target String COMMENT 'WEBHOOK, SLACK, ALERTMANAGER or SHOUTRRR',
    status String COMMENT 'PENDING, DELIVERED, FAILED or DROPPED',
    attempts UInt32 COMMENT 'How often it was tried',
    last_attempt_at Nullable(DateTime64(3, 'UTC')) COMMENT 'When it was last tried',
    outcome Nullable(String) COMMENT 'What the target last answered, or why it was given up',
    events String COMMENT 'The events of the notice, as a JSON array'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT created_at, notice, alert, target, status, attempts, last_attempt_at, nullIf(outcome, '') AS outcome, JSONExtractRaw(body, 'events') AS events
FROM alert_outbox FINAL
COMMENT 'Each notice of the last 90 days for each of its targets, with its outcome';
