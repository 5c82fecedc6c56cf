-- Incidents, and the times when Assay could reach nothing.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS incident_log (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the service' CODEC(ZSTD(1)),
    started_at DateTime64(3, 'UTC') COMMENT 'The first of the two failed checks' CODEC(ZSTD(1)),
    opened_at DateTime64(3, 'UTC') COMMENT 'The second, which opened it' CODEC(ZSTD(1)),
    ended_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The first of the two passes; NULL while it is open' CODEC(ZSTD(1)),
    resolved_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The second, which resolved it' CODEC(ZSTD(1)),
    reason LowCardinality(String) COMMENT 'Reason code of the first failed check',
    imported Bool COMMENT 'The check that opened it was not made by Assay',
    retracted Bool COMMENT 'Late or corrected checks have shown that it did not happen',
    computed_at DateTime64(6, 'UTC') COMMENT 'When its checks were read; the newest row stands' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived' CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(computed_at)
ORDER BY (entity_hash, started_at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024, old_parts_lifetime = 30
COMMENT 'Incidents, computed from the probes';

CREATE TABLE IF NOT EXISTS incident_checkpoint (
    watermark DateTime64(3, 'UTC') COMMENT 'The incidents are those of every probe stored up to this time'
)
ENGINE = ReplacingMergeTree(watermark)
ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30
COMMENT 'Where the search for incidents goes on after a restart';

CREATE TABLE IF NOT EXISTS connectivity_log (
    at DateTime64(3, 'UTC') COMMENT 'When it changed',
    location String COMMENT 'Where the worker runs',
    cut_off Bool COMMENT 'Whether it could reach no host from then on',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived'
)
ENGINE = ReplacingMergeTree
ORDER BY (location, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'When a location lost the network, and when it got it back';

CREATE VIEW IF NOT EXISTS incidents (
    entity String COMMENT 'Id of the service',
    started_at DateTime64(3, 'UTC') COMMENT 'The first of the two failed checks that opened it',
    ended_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The first of the two passes that resolved it; NULL while it is open',
    seconds Nullable(Float64) COMMENT 'From its start to its end; NULL while it is open',
    reason String COMMENT 'Reason code of the first failed check',
    opened_at DateTime64(3, 'UTC') COMMENT 'The check that opened it',
    resolved_at Nullable(DateTime64(3, 'UTC')) COMMENT 'The check that resolved it'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, started_at, ended_at, dateDiff('millisecond', started_at, ended_at) / 1000 AS seconds, reason, opened_at, resolved_at
FROM incident_log FINAL WHERE NOT retracted
COMMENT 'Every incident of every service';
