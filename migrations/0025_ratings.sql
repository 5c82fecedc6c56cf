-- The method score/2: ratings, coverage, shared ranks, and the benchmarks' definitions.

-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS benchmark_definition_facts (
    at DateTime64(3, 'UTC') COMMENT 'Before every result, since the definitions hold for every moment',
    definitions String COMMENT 'The definitions by name, as a JSON object',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the fact arrived'
)
ENGINE = MergeTree
ORDER BY stored_at
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Each version of the definitions that the operator has given to benchmarks. The last stored counts';

CREATE TABLE IF NOT EXISTS derived_benchmarks (
    definitions String COMMENT 'The definitions, as a JSON array',
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row arrived'
)
ENGINE = ReplacingMergeTree(stored_at)
ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'The built-in definitions of benchmarks with those of the operator, as the refresher last used them';

ALTER TABLE generations ADD COLUMN IF NOT EXISTS score_method String DEFAULT 'score/1'
COMMENT 'The method of its scores. Under another, the score history is written again' CODEC(ZSTD(1));

ALTER TABLE derived_scores
    ADD COLUMN IF NOT EXISTS coverage Float64 COMMENT 'The sum of the weights of the rated pillars',
    ADD COLUMN IF NOT EXISTS ratings String COMMENT 'Its ratings as a JSON array, the overall one under an empty category; empty with none',
    ADD COLUMN IF NOT EXISTS usd_per_million_tokens Nullable(Float64) COMMENT 'The blended price of a model';

ALTER TABLE recorded_scores ADD COLUMN IF NOT EXISTS coverage Float64 COMMENT 'The sum of the weights of the rated pillars';

CREATE OR REPLACE VIEW current_scores AS
SELECT entity_hash, * FROM derived_scores
WHERE base = (SELECT any(base) FROM current_generation) AND generation <= (SELECT any(number) FROM current_generation)
ORDER BY generation DESC LIMIT 1 BY entity_hash
COMMENT 'The newest row in derived_scores of each entity, once even if its insert was repeated';

CREATE OR REPLACE VIEW scores (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'APPLICATION or FOUNDATION_MODEL',
    name String COMMENT 'Display name',
    score Nullable(Float64) COMMENT '0 to 100; NULL when no pillar is rated',
    rank Nullable(UInt32) COMMENT 'Place within the kind, from 1; equal scores share it; NULL when unrated or deprecated',
    adoption Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    quality Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    momentum Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    community Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    efficiency Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    flag_rules Array(String) COMMENT 'The manipulation rules that flag it',
    coverage Float64 COMMENT 'The sum of the weights of the rated pillars, 0 to 1'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT p.entity AS entity, kind, name, score,
    if(score IS NULL OR status != 'active', NULL,
        rank() OVER (PARTITION BY kind, status ORDER BY score DESC NULLS LAST)) AS rank,
    adoption, quality, momentum, community, efficiency, flag_rules, coverage
FROM current_scores AS s JOIN current_profiles AS p USING (base, generation, entity_hash)
COMMENT 'The current score, rank and pillars of each application and model';

-- The rows of score/1 stay hidden until their days are written again.
CREATE OR REPLACE VIEW score_history (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'APPLICATION or FOUNDATION_MODEL',
    at DateTime('UTC') COMMENT 'The full hour for which the score holds',
    method_version String COMMENT 'The rules that were used',
    score Float64 COMMENT '0 to 100; an unrated entity has no row',
    rank Nullable(UInt32) COMMENT 'Place within the kind, from 1; equal scores share it; NULL when unrated or deprecated',
    adoption Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    quality Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    momentum Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    community Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    efficiency Nullable(Float64) COMMENT 'The pillar, 0 to 100; NULL when unrated',
    flag_rules Array(String) COMMENT 'The manipulation rules that flag it',
    coverage Float64 COMMENT 'The sum of the weights of the rated pillars, 0 to 1'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, kind, at, method_version, score, rank, adoption, quality, momentum, community, efficiency, flag_rules, coverage
FROM recorded_scores FINAL WHERE method_version != 'score/1'
COMMENT 'Scores and ranks for every hour of the last 35 days, and every midnight before';

-- An hour is recorded some minutes after it begins. Until then the hour before stands for it.
-- The checks are in a scalar subquery, which runs even when the history has no rows.
CREATE OR REPLACE VIEW scores_as_of DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT * FROM score_history
WHERE at = (
    WITH toStartOfHour(least({t:DateTime64(3, 'UTC')}, now64(3, 'UTC'))) AS full_hour,
        multiIf(
            full_hour < now('UTC') - INTERVAL 35 DAY, toStartOfDay(full_hour),
            full_hour >= complete_until AND full_hour = toStartOfHour(now('UTC')), full_hour - INTERVAL 1 HOUR,
            full_hour) AS moment
    SELECT moment
        + throwIf({t:DateTime64(3, 'UTC')} > now('UTC') + INTERVAL 1 DAY, 'There are no scores of the future: t is more than a day ahead')
        + throwIf(moment >= complete_until,
            'The score history has not reached t yet. The server writes it in the background, oldest first: try again later, or run `assay rebuild` to write it at once. The API answers asOf for any moment')
    FROM (SELECT argMax(history_until, number) AS complete_until FROM generations WHERE score_method != 'score/1')
)
COMMENT 'scores_as_of(t = ...): the rows of score_history for the last full hour at or before t, or beyond 35 days the last midnight. An error until they are written';

CREATE OR REPLACE VIEW leaderboard (
    entity String COMMENT 'Id of the entity',
    kind String COMMENT 'APPLICATION or FOUNDATION_MODEL',
    name String COMMENT 'Display name',
    category String COMMENT 'OVERALL, or a category of benchmarks such as CODING',
    rank UInt32 COMMENT 'Place within the kind and category, from 1; equal ratings share it',
    rating Float64 COMMENT 'The percentile to be expected if all had sat the same test, 0 to 100',
    low Float64 COMMENT 'The lower end of its 90% interval',
    high Float64 COMMENT 'The upper end of its 90% interval',
    benchmarks UInt32 COMMENT 'How many benchmarks it rests on',
    group_size UInt32 COMMENT 'The rated entities that shared benchmarks join it to, itself included',
    usd_per_million_tokens Nullable(Float64) COMMENT 'The price of a model, input and output averaged',
    on_price_frontier Nullable(Bool) COMMENT 'No other of the kind is both rated higher in the category and no dearer; NULL without a price'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, kind, name, category, rank, rating, low, high, benchmarks, group_size, usd_per_million_tokens,
    toBool(usd_per_million_tokens < ifNull(
        min(usd_per_million_tokens) OVER (PARTITION BY kind, category ORDER BY rank RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), inf)) AS on_price_frontier
FROM (
    SELECT entity, kind, name, if(r.category = '', 'OVERALL', r.category) AS category,
        toUInt32(rank() OVER (PARTITION BY kind, r.category ORDER BY r.value DESC)) AS rank,
        r.value AS rating, r.low AS low, r.high AS high, r.benchmarks AS benchmarks, r.groupSize AS group_size, usd_per_million_tokens
    FROM (
        SELECT p.entity AS entity, kind, name, ratings, usd_per_million_tokens
        FROM current_scores AS s JOIN current_profiles AS p USING (base, generation, entity_hash) WHERE ratings != '' AND status = 'active'
    )
    ARRAY JOIN JSONExtract(ratings, 'Array(Tuple(category String, value Float64, low Float64, high Float64, benchmarks UInt32, groupSize UInt32))') AS r
)
COMMENT 'The current benchmark rating of each active application and model that has one, overall and in each category';

CREATE OR REPLACE VIEW benchmark_definitions (
    benchmark String COMMENT 'Name of the benchmark',
    title String COMMENT 'Its title, or its name if it has none',
    unit Nullable(String) COMMENT 'The unit of its results, such as fraction or percent',
    direction String COMMENT 'HIGHER or LOWER, whichever is better',
    category Nullable(String) COMMENT 'Such as CODING; NULL if it counts only for the overall rating'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT benchmark, if(d.title = '', benchmark, d.title) AS title, nullIf(d.unit, '') AS unit,
    if(d.direction = '', 'HIGHER', d.direction) AS direction, nullIf(d.category, '') AS category
FROM (
    SELECT benchmark, arrayFirst(x -> x.name = lowerUTF8(benchmark), (
        SELECT JSONExtract(argMax(definitions, stored_at), 'Array(Tuple(name String, title String, unit String, direction String, category String))')
        FROM derived_benchmarks)) AS d
    FROM (SELECT DISTINCT CAST(benchmark, 'String') AS benchmark FROM benchmarks_in_force)
)
COMMENT 'Each benchmark that has a result, with its title, unit, direction and category';
