-- The evidence ledger and connection checks. What is read unattended can only ever be a publisher's word,
-- and the database holds to that whatever the program does.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS evidence_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When it was observed' CODEC(Delta, T64, ZSTD(1)),
    source LowCardinality(String) COMMENT 'Who supplied the record',
    record_id String COMMENT 'Tells apart the records of one source' CODEC(ZSTD(1)),
    type LowCardinality(String) COMMENT 'What the record shows; no type implies another',
    origin LowCardinality(String) COMMENT 'discovery, check, fixture or external',
    source_url String COMMENT 'Where it was published, or empty' CODEC(ZSTD(1)),
    version String COMMENT 'The version of the entity that it was made for, or empty' CODEC(ZSTD(1)),
    endpoint String COMMENT 'The endpoint that it was made for, or empty' CODEC(ZSTD(1)),
    task LowCardinality(String) COMMENT 'Id of the task that it concerns, or empty',
    details String COMMENT 'What the type needs, as a JSON object' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 8,
    CONSTRAINT known_type CHECK type IN ('PUBLISHER_DOCUMENTED', 'CONNECTION_CHECKED', 'TASK_PASSED', 'TASK_FAILED', 'TASK_INCOMPLETE', 'THIRD_PARTY_BENCHMARK', 'VENDOR_REPORTED'),
    CONSTRAINT known_origin CHECK origin IN ('discovery', 'check', 'fixture', 'external'),
    CONSTRAINT discovery_only_documents CHECK origin != 'discovery' OR type = 'PUBLISHER_DOCUMENTED'
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, source, record_id, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024
COMMENT 'The evidence ledger';

-- A correction must not be a way round that constraint.
ALTER TABLE correction_facts ADD CONSTRAINT IF NOT EXISTS discovery_only_documents
CHECK fact != 'evidence' OR JSONExtractString(replacement, 'origin') != 'discovery' OR JSONExtractString(replacement, 'type') = 'PUBLISHER_DOCUMENTED';

CREATE VIEW IF NOT EXISTS evidence_in_force AS
SELECT entity_hash, entity, at, source, record_id, type, origin, source_url, version, endpoint, task, details, stored_at, false AS corrected
FROM evidence_facts FINAL
WHERE (entity_hash, at, source, record_id) NOT IN (SELECT entity_hash, at, key_parts[1], key_parts[2] FROM correction_facts WHERE fact = 'evidence')
UNION ALL
SELECT entity_hash, entity, at, toLowCardinality(key_parts[1]), key_parts[2],
    JSONExtract(replacement, 'type', 'LowCardinality(String)'),
    JSONExtract(replacement, 'origin', 'LowCardinality(String)'),
    JSONExtract(replacement, 'source_url', 'String'),
    JSONExtract(replacement, 'version', 'String'),
    JSONExtract(replacement, 'endpoint', 'String'),
    JSONExtract(replacement, 'task', 'LowCardinality(String)'),
    JSONExtract(replacement, 'details', 'String'),
    stored_at, true
FROM corrections_in_force WHERE fact = 'evidence' AND NOT retracted
COMMENT 'Evidence, corrected';

CREATE TABLE IF NOT EXISTS connection_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the check began' CODEC(Delta, T64, ZSTD(1)),
    endpoint String COMMENT 'The URL dialled' CODEC(ZSTD(1)),
    version String COMMENT 'The listed version at the time, or empty' CODEC(ZSTD(1)),
    outcome LowCardinality(String) COMMENT 'CONNECTED, SIGN_IN_REQUIRED or FAILED',
    reason LowCardinality(String) COMMENT 'Code of the outcome',
    status UInt16 COMMENT 'Status of the last HTTP reply; 0 without one' CODEC(ZSTD(1)),
    client LowCardinality(String) COMMENT 'The client library',
    protocol LowCardinality(String) COMMENT 'The MCP version agreed, or empty',
    tools Array(String) COMMENT 'Names of the tools listed' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 8
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024
COMMENT 'Attempts at an MCP handshake and tools/list. They count in no availability figure';
