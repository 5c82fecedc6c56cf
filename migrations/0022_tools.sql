-- The tools of MCP servers. A listing names its tools by digest, and each definition is stored once for all servers.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS tool_definitions (
    digest String COMMENT 'SHA-256 of the definition, in hexadecimal' CODEC(ZSTD(1)),
    description String COMMENT 'The description, or empty' CODEC(ZSTD(1)),
    definition String COMMENT 'The whole tool without _meta, in the form of RFC 8785' CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree
ORDER BY digest
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 64, min_compress_block_size = 8192, auto_statistics_types = ''
COMMENT 'Every definition of a tool that a listing names';

CREATE TABLE IF NOT EXISTS tool_listing_facts (
    entity_hash UInt64 MATERIALIZED sipHash64(entity) COMMENT 'Sort and sharding key' CODEC(ZSTD(1)),
    entity String COMMENT 'Id of the server' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When the tools were listed' CODEC(Delta, T64, ZSTD(1)),
    source LowCardinality(String) COMMENT 'A connection check or an import',
    version String COMMENT 'The listed version at the time, or empty' CODEC(ZSTD(1)),
    unstable Bool COMMENT 'The tools differed from those known, and a second listing did not confirm it. The columns below are then empty',
    digest String COMMENT 'Digest of the instructions and all the tools' CODEC(ZSTD(1)),
    instructions String COMMENT 'The instructions of the server, or empty' CODEC(ZSTD(1)),
    names Array(String) COMMENT 'Names of the tools, sorted' CODEC(ZSTD(1)),
    digests Array(String) COMMENT 'For each name, the digest of its definition' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first fact under a key survives merges' CODEC(Delta, T64, ZSTD(1)),
    INDEX arrivals stored_at TYPE minmax GRANULARITY 64
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (entity_hash, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 128, min_compress_block_size = 8192, auto_statistics_types = ''
COMMENT 'Complete listings of tools: each that differs from the one before, and otherwise one a day';

CREATE VIEW IF NOT EXISTS tool_listings_in_force AS
SELECT entity_hash, entity, at, source, version, unstable, digest, instructions, names, digests, stored_at, false AS corrected
FROM tool_listing_facts FINAL
WHERE (entity_hash, at) NOT IN (SELECT entity_hash, at FROM correction_facts WHERE fact = 'tools')
UNION ALL
SELECT entity_hash, entity, at,
    JSONExtract(replacement, 'source', 'LowCardinality(String)'),
    JSONExtract(replacement, 'version', 'String'),
    JSONExtract(replacement, 'unstable', 'Bool'),
    JSONExtract(replacement, 'digest', 'String'),
    JSONExtract(replacement, 'instructions', 'String'),
    JSONExtract(replacement, 'names', 'Array(String)'),
    JSONExtract(replacement, 'digests', 'Array(String)'),
    stored_at, true
FROM corrections_in_force WHERE fact = 'tools' AND NOT retracted
COMMENT 'Listings of tools, corrected';

CREATE VIEW IF NOT EXISTS tools (
    entity String COMMENT 'Id of the server',
    name String COMMENT 'Name of the tool',
    digest String COMMENT 'SHA-256 of the definition, in hexadecimal',
    description Nullable(String) COMMENT 'What its publisher says that it does',
    input_schema Nullable(String) COMMENT 'JSON Schema of its arguments',
    output_schema Nullable(String) COMMENT 'JSON Schema of its result',
    read_only_hint Nullable(Bool) COMMENT 'Whether it claims to change nothing; NULL if it does not say',
    definition String COMMENT 'The whole tool without _meta, in the form of RFC 8785',
    listed_at DateTime64(3, 'UTC') COMMENT 'When the listing was made',
    listing_digest String COMMENT 'Digest of the instructions and all the tools of that listing'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT t.entity AS entity, t.name AS name, t.tool_digest AS digest, nullIf(d.description, '') AS description,
    nullIf(JSONExtractRaw(d.definition, 'inputSchema'), '') AS input_schema,
    nullIf(JSONExtractRaw(d.definition, 'outputSchema'), '') AS output_schema,
    JSONExtract(d.definition, 'annotations', 'readOnlyHint', 'Nullable(Bool)') AS read_only_hint,
    d.definition AS definition, t.at AS listed_at, t.digest AS listing_digest
FROM (SELECT digest, description, definition FROM tool_definitions FINAL) AS d
INNER JOIN (
    SELECT entity, at, digest, name, tool_digest
    FROM (
        SELECT entity, at, digest, names, digests FROM tool_listings_in_force
        WHERE NOT unstable AND at <= (SELECT any(at) FROM current_generation) ORDER BY at DESC LIMIT 1 BY entity_hash
    )
    ARRAY JOIN names AS name, digests AS tool_digest
) AS t ON t.tool_digest = d.digest
COMMENT 'The tools that each MCP server last listed';

-- A name that a server lists twice is paired by its place among those of that name.
CREATE VIEW IF NOT EXISTS tool_changes (
    entity String COMMENT 'Id of the server',
    at DateTime64(3, 'UTC') COMMENT 'When the new definition was first listed',
    tool Nullable(String) COMMENT 'Name of the tool; NULL for the instructions',
    kinds Array(String) COMMENT 'What changed, as the API spells it',
    before Nullable(String) COMMENT 'The old definition or instructions; NULL if there were none',
    after Nullable(String) COMMENT 'The new definition or instructions; NULL if there are none'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH
    steps AS (
        SELECT entity, at, instructions, arrayZip(names, digests) AS listed, row_number() OVER history AS place,
            lagInFrame(instructions) OVER history AS instructions_before, lagInFrame(arrayZip(names, digests)) OVER history AS listed_before
        FROM tool_listings_in_force WHERE NOT unstable
        WINDOW history AS (PARTITION BY entity ORDER BY at)
    ),
    pairs AS (
        SELECT entity, at, side.1 AS name, anyIf(side.2, NOT side.4) AS old, anyIf(side.2, side.4) AS new
        FROM (
            SELECT entity, at, arrayFilter(t -> NOT has(listed, t), listed_before) AS gone, arrayFilter(t -> NOT has(listed_before, t), listed) AS come
            FROM steps WHERE place > 1 AND listed != listed_before
        )
        ARRAY JOIN arrayConcat(
            arrayMap((t, n) -> (t.1, t.2, n, false), gone, arrayEnumerateUniq(gone.1)),
            arrayMap((t, n) -> (t.1, t.2, n, true), come, arrayEnumerateUniq(come.1))) AS side
        GROUP BY entity, at, name, side.3
    ),
    ['description', 'inputSchema', 'outputSchema', 'annotations'] AS members,
    parts AS (
        SELECT digest, definition, arrayPushBack(arrayMap(m -> JSONExtractRaw(definition, m), members),
            toString(arrayFilter(m -> NOT has(members, m.1), JSONExtractKeysAndValuesRaw(definition)))) AS texts
        FROM tool_definitions FINAL WHERE digest GLOBAL IN (SELECT arrayJoin([old, new]) FROM pairs)
    )
SELECT p.entity AS entity, p.at AS at, toNullable(p.name) AS tool,
    multiIf(p.old = '', ['ADDED'], p.new = '', ['REMOVED'],
        arrayFilter((kind, i) -> b.texts[i] != a.texts[i], ['DESCRIPTION', 'INPUT_SCHEMA', 'OUTPUT_SCHEMA', 'ANNOTATIONS', 'OTHER'], [1, 2, 3, 4, 5])) AS kinds,
    nullIf(b.definition, '') AS before, nullIf(a.definition, '') AS after
FROM pairs AS p
LEFT JOIN parts AS b ON b.digest = p.old
LEFT JOIN parts AS a ON a.digest = p.new
UNION ALL
SELECT entity, at, NULL, ['INSTRUCTIONS'], nullIf(instructions_before, ''), nullIf(instructions, '')
FROM steps WHERE place > 1 AND instructions != instructions_before
COMMENT 'Every change of a tool, or of the instructions of a server, by tools-diff/1';
