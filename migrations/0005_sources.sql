-- What Redis is rebuilt from: how far each source has come, and which hosts have opted out.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS source_run_log (
    source LowCardinality(String) COMMENT 'Name of the source',
    started_at DateTime64(3, 'UTC') COMMENT 'When the run began',
    updated_at DateTime64(3, 'UTC') COMMENT 'When it last stored a page, or ended',
    outcome LowCardinality(String) COMMENT 'RUNNING, COMPLETE, PARTIAL, INCOMPLETE, THROTTLED, FAILED or NOT_CONFIGURED',
    problem String COMMENT 'What went wrong, or empty',
    next_at DateTime64(3, 'UTC') COMMENT 'When the source is due again',
    failures UInt32 COMMENT 'Runs in a row that failed',
    records_read UInt64 COMMENT 'Records that the upstream sent',
    records_stored UInt64 COMMENT 'Facts that were stored',
    records_set_aside UInt64 COMMENT 'Records that were of no use',
    pass_start Nullable(DateTime64(3, 'UTC')) COMMENT 'Start of the pass under way; NULL between passes',
    cursor String COMMENT 'Where that pass goes on',
    watermark Nullable(DateTime64(3, 'UTC')) COMMENT 'Start of the last complete pass; NULL with none',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived; the newest of a run stands'
)
ENGINE = ReplacingMergeTree(stored_at)
ORDER BY (source, started_at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30
COMMENT 'Runs of the sources';

CREATE TABLE IF NOT EXISTS opt_out_events (
    host String COMMENT 'The host name in lower case',
    at DateTime64(3, 'UTC') COMMENT 'When it was asked for',
    reversed Bool COMMENT 'Whether this ends an opt-out',
    reason String COMMENT 'The reason given, or empty',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the event arrived'
)
ENGINE = MergeTree
ORDER BY (host, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Opt-outs and their reversals. The newest of a host counts';
