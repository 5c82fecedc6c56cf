-- What discovery, the leaderboards and the indexes keep beside the facts. All of it is small,
-- and none of it is about one entity's shard: candidates and board rows are not entities yet.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS board_rows (
    source LowCardinality(String) COMMENT 'The leaderboard',
    benchmark LowCardinality(String) COMMENT 'Name of the benchmark',
    at DateTime64(3, 'UTC') COMMENT 'When the board was read' CODEC(Delta, T64, ZSTD(1)),
    model String COMMENT 'The model, as the board spells it' CODEC(ZSTD(1)),
    score Float64 COMMENT 'The result; higher is better' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived' CODEC(Delta, T64, ZSTD(1)),
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first row under a key survives merges' CODEC(Delta, T64, ZSTD(1))
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (source, benchmark, at, model)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Every row of every leaderboard, whether or not its model is known';

CREATE TABLE IF NOT EXISTS board_matches (
    name String COMMENT 'A model, as a board spells it',
    entity String COMMENT 'The model that it stands for; empty if none',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When it was matched'
)
ENGINE = ReplacingMergeTree(stored_at)
ORDER BY name
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'The last match of each name on a leaderboard';

CREATE TABLE IF NOT EXISTS model_alias_files (
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When it was imported',
    text String COMMENT 'The file, as YAML'
)
ENGINE = MergeTree
ORDER BY stored_at
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Each version of the operator''s aliases for model names. The newest stands, for every process alike';

CREATE TABLE IF NOT EXISTS sightings (
    source LowCardinality(String) COMMENT 'Who saw it',
    record String COMMENT 'Id of what was seen: a repository, package, model or MCP server' CODEC(ZSTD(1)),
    item String COMMENT 'The story or paper that mentions it, or empty' CODEC(ZSTD(1)),
    candidate String COMMENT 'Id of the project that it belongs to' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When it was seen',
    facts String COMMENT 'What the source said, as a JSON object' CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(at)
ORDER BY (source, record, item)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'The last thing that each discovery source said about each of its records';

CREATE TABLE IF NOT EXISTS candidate_judgements (
    candidate String COMMENT 'The id that it has, or would have, as an entity' CODEC(ZSTD(1)),
    at DateTime64(3, 'UTC') COMMENT 'When it was judged',
    name String COMMENT 'Display name' CODEC(ZSTD(1)),
    description String COMMENT 'Description by its publisher' CODEC(ZSTD(1)),
    sources Array(String) COMMENT 'The sources that had seen it' CODEC(ZSTD(1)),
    points Float64 COMMENT 'Sum of the axes and bonuses',
    axes String COMMENT 'Points and reason of each axis, as a JSON array' CODEC(ZSTD(3)),
    verdict LowCardinality(String) COMMENT 'ADMITTED, PENDING, REJECTED, WAITING or MERGED',
    basis LowCardinality(String) COMMENT 'RULES, REVIEW, CATALOGUE or EXISTING',
    reason String COMMENT 'Why' CODEC(ZSTD(1)),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived'
)
ENGINE = ReplacingMergeTree(stored_at)
ORDER BY (candidate, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Each change of the standing of a candidate';

CREATE TABLE IF NOT EXISTS candidate_reviews (
    candidate String COMMENT 'Id of the candidate',
    at DateTime64(3, 'UTC') COMMENT 'When it was decided',
    admit Bool COMMENT 'The decision',
    note String COMMENT 'Why',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived'
)
ENGINE = MergeTree
ORDER BY (candidate, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Decisions of operators on candidates. The newest stands';

CREATE TABLE IF NOT EXISTS index_rebalances (
    at DateTime64(3, 'UTC') COMMENT 'The Monday 03:00 that it holds from',
    index_id LowCardinality(String) COMMENT 'The index, such as FM-50',
    members Array(String) COMMENT 'Ids of the members, best first',
    scores Array(Float64) COMMENT 'Their scores at that moment',
    came Array(String) COMMENT 'Members that were none the week before',
    went Array(String) COMMENT 'Members of the week before that are none now',
    narrative String COMMENT 'The change in a few sentences',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When it was logged',
    seniority UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Micro(stored_at))) COMMENT 'Falls as stored_at rises, so that the first log of a rebalance survives merges'
)
ENGINE = ReplacingMergeTree(seniority)
ORDER BY (at, index_id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'The weekly rebalances of the indexes, each logged once';
