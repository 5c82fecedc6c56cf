-- A rebalance names its method, its cut-off, and why each entity came or left.

-- +goose NO TRANSACTION
-- +goose Up

ALTER TABLE index_rebalances
    ADD COLUMN IF NOT EXISTS method_version String DEFAULT 'score/1' COMMENT 'The method of its scores',
    ADD COLUMN IF NOT EXISTS cut_off_score Nullable(Float64) COMMENT 'The score of the last member; NULL while places are free, and under score/1',
    ADD COLUMN IF NOT EXISTS moves String DEFAULT '[]' COMMENT 'Those that came or left, with their scores and reasons, as a JSON array';

CREATE OR REPLACE VIEW index_members (
    index_id String COMMENT 'The index, such as FM-50',
    at DateTime64(3, 'UTC') COMMENT 'The rebalance',
    entity String COMMENT 'Id of the entity',
    score Float64 COMMENT 'Its score then',
    revision UInt32 COMMENT 'Of the rebalance, from 1. Only the newest is shown',
    method_version String COMMENT 'The method of the score'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT index_id, at, entity, score, toUInt32(earlier_revisions + 1) AS revision, method_version
FROM (
    SELECT index_id, at, members, scores, earlier_revisions, method_version FROM index_rebalances
    ORDER BY at, index_id, earlier_revisions DESC, stored_at LIMIT 1 BY at, index_id
)
ARRAY JOIN members AS entity, scores AS score
COMMENT 'The members of each index from each weekly rebalance on';

CREATE OR REPLACE VIEW index_moves (
    index_id String COMMENT 'The index, such as FM-50',
    at DateTime64(3, 'UTC') COMMENT 'The rebalance',
    entity String COMMENT 'Id of the entity',
    came Bool COMMENT 'True if it came, false if it left',
    score Nullable(Float64) COMMENT 'Its score then',
    score_before Nullable(Float64) COMMENT 'Its score a week before',
    cut_off Nullable(Float64) COMMENT 'The score of the last member; NULL while places are free',
    reason String COMMENT 'Why, as the API spells it',
    explanation String COMMENT 'Why, in words'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT index_id, at, m.entity AS entity, m.came AS came, m.score AS score, m.scoreBefore AS score_before, cut_off_score AS cut_off,
    m.reason AS reason, m.explanation AS explanation
FROM (
    SELECT index_id, at, cut_off_score, moves FROM index_rebalances
    ORDER BY at, index_id, earlier_revisions DESC, stored_at LIMIT 1 BY at, index_id
)
ARRAY JOIN JSONExtract(moves,
    'Array(Tuple(entity String, came Bool, score Nullable(Float64), scoreBefore Nullable(Float64), reason String, explanation String))') AS m
COMMENT 'Who came to each index or left it at each rebalance, and why';
