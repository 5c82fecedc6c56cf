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
    FROM (SELECT argMax(history_until, number) AS complete_until FROM generations)
)
COMMENT 'scores_as_of(t = ...): the rows of score_history for the last full hour at or before t, or beyond 35 days the last midnight. An error until they are written';
