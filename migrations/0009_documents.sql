-- The documents of reviewed listings and what their operators state.
-- document_texts and statement_facts.quote hold other people's page text: no view for analysts and no export may read them.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS document_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When it was read' CODEC(Delta, T64, ZSTD(1)),
    url String COMMENT 'The document' CODEC(ZSTD(1)),
    outcome LowCardinality(String) COMMENT 'FIRST_READ, UNCHANGED, CHANGED or UNREADABLE',
    hash String COMMENT 'SHA-256 of the readable text, or empty' CODEC(ZSTD(1)),
    problem String COMMENT 'Why it was unreadable, or empty' CODEC(ZSTD(1)),
    lines_added UInt32 COMMENT 'Lines that came' CODEC(ZSTD(1)),
    lines_removed UInt32 COMMENT 'Lines that went' CODEC(ZSTD(1)),
    prices_added Array(String) COMMENT 'Price-like values that came' CODEC(ZSTD(1)),
    prices_removed Array(String) COMMENT 'Price-like values that went' CODEC(ZSTD(1)),
    label LowCardinality(String) COMMENT 'What the change is about, or empty',
    labelled_by LowCardinality(String) COMMENT 'The version of the rules, the name of a model, or review',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 8
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, url, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024
COMMENT 'Daily readings of documents, without their text';

CREATE VIEW IF NOT EXISTS documents_in_force AS
SELECT entity_hash, entity, at, url, outcome, hash, problem, lines_added, lines_removed, prices_added, prices_removed, label, labelled_by, stored_at, false AS corrected
FROM document_facts FINAL
WHERE (entity_hash, at, url) NOT IN (SELECT entity_hash, at, key_parts[1] FROM correction_facts WHERE fact = 'document')
UNION ALL
SELECT entity_hash, entity, at, key_parts[1],
    JSONExtract(replacement, 'outcome', 'LowCardinality(String)'),
    JSONExtract(replacement, 'hash', 'String'),
    JSONExtract(replacement, 'problem', 'String'),
    JSONExtract(replacement, 'lines_added', 'UInt32'),
    JSONExtract(replacement, 'lines_removed', 'UInt32'),
    JSONExtract(replacement, 'prices_added', 'Array(String)'),
    JSONExtract(replacement, 'prices_removed', 'Array(String)'),
    JSONExtract(replacement, 'label', 'LowCardinality(String)'),
    JSONExtract(replacement, 'labelled_by', 'LowCardinality(String)'),
    stored_at, true
FROM corrections_in_force WHERE fact = 'document' AND NOT retracted
COMMENT 'Readings of documents, with reviewed labels';

CREATE TABLE IF NOT EXISTS document_texts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When this text was first read' CODEC(Delta, T64, ZSTD(1)),
    url String COMMENT 'The document' CODEC(ZSTD(1)),
    hash String COMMENT 'SHA-256 of the text' CODEC(ZSTD(1)),
    text String COMMENT 'The readable text' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 8
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, url, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024
COMMENT 'Private: each text that a document has had';

CREATE TABLE IF NOT EXISTS statement_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the entity, in normal form' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the step was taken' CODEC(Delta, T64, ZSTD(1)),
    topic LowCardinality(String) COMMENT 'RAILS, IDENTITY, REPUTATION, SETTLEMENT or DISPUTES',
    state LowCardinality(String) COMMENT 'STATED, UNDER_REVIEW, CONFIRMED, REQUOTED or WITHDRAWN',
    stated Array(String) COMMENT 'The values stated' CODEC(ZSTD(1)),
    url String COMMENT 'The page cited' CODEC(ZSTD(1)),
    quote String COMMENT 'Private: the words cited, or empty' CODEC(ZSTD(1)),
    from_file Bool COMMENT 'Whether the step came from the listing file' CODEC(ZSTD(1)),
    note String COMMENT 'Why the step was taken, or empty' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 8
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, topic, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 1024
COMMENT 'The history of what operators state';
