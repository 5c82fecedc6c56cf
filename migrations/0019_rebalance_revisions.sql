-- Revisions of rebalances, and past scores that are whole or an error.

-- +goose NO TRANSACTION
-- +goose Up

-- A column that joins the sorting key can have no default, so it counts from 0.
ALTER TABLE index_rebalances
    ADD COLUMN IF NOT EXISTS earlier_revisions UInt32 COMMENT 'The revision, less 1',
    MODIFY ORDER BY (at, index_id, earlier_revisions);

ALTER TABLE index_rebalances MODIFY COMMENT 'Every revision of the weekly rebalances of the indexes';

CREATE TABLE IF NOT EXISTS rebalance_cut_offs (
    at DateTime64(3, 'UTC') COMMENT 'A Monday 03:00',
    cut_off DateTime64(3, 'UTC') COMMENT 'Its newest revisions, or its having none, agree with every fact stored up to this time'
)
ENGINE = ReplacingMergeTree(cut_off)
ORDER BY at
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'When the rebalances of each Monday were last computed';

CREATE OR REPLACE VIEW index_members (
    index_id String COMMENT 'The index, such as FM-50',
    at DateTime64(3, 'UTC') COMMENT 'The rebalance',
    entity String COMMENT 'Id of the entity',
    score Float64 COMMENT 'Its score then',
    revision UInt32 COMMENT 'Of the rebalance, from 1. Only the newest is shown'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT index_id, at, entity, score, toUInt32(earlier_revisions + 1) AS revision
FROM (
    SELECT index_id, at, members, scores, earlier_revisions FROM index_rebalances
    ORDER BY at, index_id, earlier_revisions DESC, stored_at LIMIT 1 BY at, index_id
)
ARRAY JOIN members AS entity, scores AS score
COMMENT 'The members of each index from each weekly rebalance on';
