-- What a leaderboard says of a run beside its score.

-- +goose NO TRANSACTION
-- +goose Up

ALTER TABLE board_rows
    ADD COLUMN IF NOT EXISTS run_at DateTime64(3, 'UTC') DEFAULT 0 COMMENT 'When the board says that it was run; 1970 if it does not say' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS repository String DEFAULT '' COMMENT 'The repository that an agent''s row links to, as an id' CODEC(ZSTD(1));
